#include "query/value_set.h"

#include <algorithm>
#include <utility>
#include "query/cast.h"

namespace colonnade::query {

void ValueSet::Add(TypeKind kind, const Datum& value) {
  is_empty_ = false;
  has_null_ |= value.is_null();
  const Datum equal = value.is_null() || !IsNumeric(kind) ? value : EqualNumber(value, kind, kind_);
  if (!equal.is_null()) values_.push_back(CopyTo(arena_, kind_, equal));
}

void ValueSet::Seal() {
  std::ranges::sort(values_, [this](const Datum& a, const Datum& b) { return compare_(a, b) < 0; });
  const auto repeats = std::ranges::unique(
      values_, [this](const Datum& a, const Datum& b) { return compare_(a, b) == 0; });
  values_.erase(repeats.begin(), repeats.end());
  Arena kept;
  for (Datum& value : values_) value = CopyTo(kept, kind_, value);
  arena_ = std::move(kept);
}

Datum ValueSet::Contains(const Datum& probe) const {
  if (probe.is_null()) return is_empty_ ? Datum::OfBoolean(false) : Datum();
  const auto is_less = [this](const Datum& a, const Datum& b) { return compare_(a, b) < 0; };
  if (std::ranges::binary_search(values_, probe, is_less)) return Datum::OfBoolean(true);
  return has_null_ ? Datum() : Datum::OfBoolean(false);
}

bool ValueSet::operator==(const ValueSet& other) const {
  return kind_ == other.kind_ && has_null_ == other.has_null_ && is_empty_ == other.is_empty_ &&
         std::ranges::equal(values_, other.values_,
                            [this](const Datum& a, const Datum& b) { return compare_(a, b) == 0; });
}

}  // namespace colonnade::query
