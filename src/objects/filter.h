#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "objects/layout.h"
#include "query/expr.h"

namespace colonnade::objects {

using Column = std::pair<std::string, std::string>;  // A family and a qualifier.

// A filter that has been checked against a store's schema, as an expression of the query engine.
// Thread-safe.
class BoundFilter {
 public:
  // Throws kUnknownFamily, kInvalidArgument or kLimitExceeded.
  BoundFilter(const Filter& filter, const Layout& layout);

  bool Passes(const avro::Value& object) const;
  // What the row of every object that passes meets, so that indexes can find the candidates.
  const Condition& condition() const { return condition_; }
  // The fields that it looks at.
  const std::set<size_t>& fields() const { return fields_; }
  // The columns whose cells decide whether an object passes.
  const std::set<Column>& columns() const { return columns_; }

 private:
  // One comparison. The expression has a column for whether the value is missing, and one for each
  // branch that the operand can be compared with, which is NULL unless the value is of that branch.
  struct Test {
    size_t field = 0;
    std::optional<std::string> entry = {};
    query::Slot is_missing = 0;
    std::vector<std::pair<avro::Value, query::Slot>> operands = {};
    query::ExprPtr expr = {};

    // Returns what it compares of the field's value, or null if the map lacks the entry.
    const avro::Value* SubjectIn(const avro::Value& of_field) const;
    void Load(const avro::Value* subject, RowBatch& row) const;
  };

  // Returns the expression of a part of the filter, and sets what that asks of a row's cells.
  query::ExprPtr Bind(const Filter& filter, const Layout& layout, size_t depth,
                      Condition& condition);
  void BindOperands(const Filter& filter, const avro::Node& type, Test& test);
  Condition ConditionOf(const Filter& filter, const Test& test, const Layout& layout);
  // Tries one test on a value, while the filter is being bound.
  bool Passes(const Test& test, const avro::Value* subject);

  query::SlotCounter slots_;
  RowBatch trial_{.size = 1};
  std::vector<Test> tests_;
  std::set<size_t> fields_;
  std::set<Column> columns_;
  Condition condition_;
  query::ExprPtr expr_;
};

}  // namespace colonnade::objects
