#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index/order_key.h"
#include "table/read/cell_filter.h"

// What a query reads of each row, and how its stages find that in a record.
namespace colonnade {

// The comparison of a Condition, ready for use.
class ValueTest {
 public:
  ValueTest() = default;  // Passes any value.
  explicit ValueTest(const Condition& test);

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

  explicit RowShape(const Layout& layout) : layout_(&layout) {}

  // These return the number of a field, which they add if need be, or throw kUnknownFamily.
  size_t FieldOf(const ColumnName& column);
  size_t FieldOfAnyMatch(const Condition& test);

  const Layout& layout() const { return *layout_; }
  const std::vector<Slot>& slots() const { return slots_; }
  size_t size() const { return kFirstSlotField + slots_.size(); }

 private:
  const Layout* layout_;
  std::vector<Slot> slots_;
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
