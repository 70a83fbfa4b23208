#pragma once

#include <cstddef>
#include <vector>
#include "model/types.h"

namespace colonnade::query {

// The right side of IN, as values of the type of its left side. It owns their bytes.
class ValueSet {
 public:
  explicit ValueSet(TypeKind kind) : kind_(kind) {}

  // Adds a value, which may be NULL. A number that no value of the set's type equals is left out.
  // REQUIRES: `kind` and that of the set have a comparator.
  void Add(TypeKind kind, const Datum& value);
  // Sorts the values and drops repeats. REQUIRES: it is called after the last Add().
  void Seal();

  // Returns `probe IN (the set)`: true, false or NULL.
  Datum Contains(const Datum& probe) const;
  // In order, and without NULL.
  const std::vector<Datum>& values() const { return values_; }
  size_t bytes() const { return arena_.bytes() + values_.size() * sizeof(Datum); }

  bool operator==(const ValueSet& other) const;

 private:
  const TypeKind kind_;
  const Comparator compare_ = ComparatorOf(kind_, kind_);
  std::vector<Datum> values_;
  Arena arena_;
  bool has_null_ = false;
  bool is_empty_ = true;  // Nothing was added, not even what was left out.
};

}  // namespace colonnade::query
