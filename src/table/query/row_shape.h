#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index/order_key.h"
#include "table/read/cell_filter.h"
#include "table/read/pattern_compiler.h"

// What a query reads of each row, and how its stages find that in a record.
namespace colonnade {

// The comparison of a Condition, ready for use.
class ValueTest {
 public:
  ValueTest() = default;  // Passes any value.
  ValueTest(const Condition& test, PatternCompiler& patterns);

  bool Passes(std::string_view value) const;

 private:
  Comparison comparison_ = Comparison::kExists;
  // Sorted. Numbers are encoded, and so compare as bytes too.
  std::vector<std::string> strings_;
  std::vector<std::string> numbers_;
  PatternMatcher regex_;
};

// The fields of one table's rows: two fixed ones, and then one for each slot.
class RowShape {
 public:
  static constexpr size_t kRowField = 0;
  static constexpr size_t kCopiesField = 1;  // The value of the row's entry in a covering index.
  static constexpr size_t kFirstSlotField = 2;

  struct Slot {
    CellFilter::Column column = {};
    // With a test the field is present, and empty, if any of the columns passes. Without one it is
    // the column's current value.
    std::optional<ValueTest> test = {};
  };

  RowShape(const Layout& layout, std::shared_ptr<PatternCompiler> patterns)
      : layout_(&layout), patterns_(std::move(patterns)) {}

  // These return the number of a field, which they add if need be, or throw kUnknownFamily.
  size_t FieldOf(const ColumnName& column);
  size_t FieldOfAnyMatch(const Condition& test);

  // Returns the field that holds the current value of the cell's column, if there is one.
  std::optional<size_t> FindField(const CellView& cell) const;
  // The fields whose slots have a test.
  const std::vector<size_t>& tested_fields() const { return tested_fields_; }

  PatternCompiler& patterns() const { return *patterns_; }
  const Layout& layout() const { return *layout_; }
  const std::vector<Slot>& slots() const { return slots_; }
  size_t size() const { return kFirstSlotField + slots_.size(); }

 private:
  const Layout* layout_;
  std::shared_ptr<PatternCompiler> patterns_;
  std::vector<Slot> slots_;
  // By family, and then by qualifier.
  std::map<std::string_view, std::map<std::string, size_t, std::less<>>> value_fields_;
  std::vector<size_t> tested_fields_;
};

struct FieldRef {
  Side side = Side::kLeft;
  size_t number = 0;
};

// A record's fields: those of the left row and, from `right_start`, those of the right.
struct Tuple {
  size_t right_start = 0;
  Fields fields = {};

  Field operator[](FieldRef ref) const {
    return fields[ref.number + (ref.side == Side::kRight ? right_start : 0)];
  }
};

// The shape of each side. Without a join the right one is null.
struct Shapes {
  RowShape* left = nullptr;
  RowShape* right = nullptr;

  RowShape& operator[](Side side) const { return *(side == Side::kLeft ? left : right); }
  // Of a total, it is the field of the column that is added up.
  FieldRef Bind(const Term& term) const;
};

// A Condition ready for use on tuples.
class Predicate {
 public:
  // Adds the fields that it needs to the shapes.
  Predicate(const Condition& condition, const Shapes& shapes);

  bool Holds(const Tuple& tuple) const;

 private:
  Condition::Kind kind_;
  std::vector<Predicate> operands_;
  FieldRef field_;
  ValueTest test_;
};

// Makes the order keys of tuples.
class KeyMaker {
 public:
  void Add(FieldRef field, SortKey how) { parts_.emplace_back(field, std::move(how)); }

  // Replaces `key`.
  void Make(const Tuple& tuple, std::string& key) const {
    key.clear();
    for (const auto& [field, how] : parts_) AppendOrdered(key, tuple[field], how);
  }

 private:
  std::vector<std::pair<FieldRef, SortKey>> parts_;
};

}  // namespace colonnade
