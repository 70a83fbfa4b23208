#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "objects/layout.h"

namespace colonnade::objects {

using Column = std::pair<std::string, std::string>;  // A family and a qualifier.

// A filter that has been checked against a store's schema.
class BoundFilter {
 public:
  // Throws kUnknownFamily, kInvalidArgument or kLimitExceeded.
  BoundFilter(const Filter& filter, const Layout& layout, size_t depth = 0);

  bool Passes(const avro::Value& object) const;
  // What the row of every object that passes meets, so that indexes can find the candidates.
  const Condition& condition() const { return condition_; }
  // The fields that it looks at.
  const std::set<size_t>& fields() const { return fields_; }
  // The columns whose cells decide whether an object passes.
  const std::set<Column>& columns() const { return columns_; }

 private:
  void BindOperands(const Filter& test, const avro::Node& type);
  bool ValuePasses(const avro::Value* value) const;
  bool FieldPasses(const avro::Value& field) const;
  Condition ConditionOfTest(const FieldLayout& field, size_t version) const;

  Filter::Kind kind_;
  std::vector<BoundFilter> members_;
  std::set<size_t> fields_;
  std::set<Column> columns_;
  std::optional<std::string> entry_;
  Filter::Op op_;
  bool keeps_missing_;
  std::vector<avro::Value> operands_;  // One for each branch that it can be compared with.
  Condition condition_;
};

}  // namespace colonnade::objects
