#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <utility>

#include "colonnade/columnar.h"
#include "colonnade/error.h"
#include "model/decimal.h"
#include "model/number.h"
#include "model/text.h"
#include "model/types.h"
#include "model/utf8.h"

namespace colonnade::columnar {

using enum ColumnType;

namespace {

ColumnType ColumnTypeOf(DataType type, ColumnType plain) {
  if (type.kind == TypeKind::kUntypedNumber) return type.scale != 0 ? kReal : kNumber;
  // In the order of TypeKind.
  const ColumnType types[] = {plain,    plain,    kBytes, kInteger,   kReal,
                              kDecimal, kBoolean, kDate,  kTimestamp, kTimestampTz};
  assert(static_cast<size_t>(type.kind) < std::size(types));
  return types[static_cast<size_t>(type.kind)];
}

// REQUIRES: it is kDecimal, or a later one.
TypeKind KindOf(ColumnType type) {
  constexpr TypeKind kKinds[] = {TypeKind::kDecimal, TypeKind::kDate, TypeKind::kTimestamp,
                                 TypeKind::kTimestampTz};
  assert(type >= kDecimal);
  return kKinds[static_cast<size_t>(type) - static_cast<size_t>(kDecimal)];
}

}  // namespace

Column::Column(std::string name, DataType type, ColumnType plain)
    : name_(std::move(name)), type_(ColumnTypeOf(type, plain)) {
  constexpr DataType kDefaultDecimal{TypeKind::kDecimal, kMaxDecimalDigits, 18};
  if (type_ == kDecimal) decimal_type_ = type.precision != 0 ? type : kDefaultDecimal;
  if (IsUntyped(type.kind)) untyped_as_ = plain;
}

Column Column::Emptied() const {
  Column empty(name_, type_);
  empty.decimal_type_ = decimal_type_;
  empty.untyped_as_ = untyped_as_;
  return empty;
}

void Column::Append(const Datum& value) {
  if (value.is_null()) return PadTo(size_ + 1);
  if (untyped_as_) return Append(value.bytes());
  if (holds_bytes()) offsets_.push_back(static_cast<int32_t>(bytes_.append(value.bytes()).size()));
  if (holds_integers()) integers_.push_back(value.integer());
  if (type_ == kBoolean) AppendBit(truths_, value.boolean());
  if (type_ == kReal) reals_.push_back(value.real());
  if (type_ == kDate) days_.push_back(static_cast<int32_t>(value.integer()));
  if (type_ == kDecimal) {
    const std::optional<Decimal> scaled = Rescale(value.decimal(), decimal_type_.scale);
    const bool fits = scaled && (value.decimal().scale <= scaled->scale ||
                                 Normalize(value.decimal()).scale <= scaled->scale);
    if (fits && units_.size() == size_) units_.push_back(scaled->units);
    decimals_.push_back(value.decimal());
  }
  EndValue(/*is_present=*/true);
}

void Column::PadTo(size_t size) {
  while (size_ < size) {
    if (holds_bytes() || untyped_as_) offsets_.push_back(offsets_.back());
    if (type_ == kBoolean) AppendBit(truths_, false);
    if (type_ == kReal) reals_.push_back(0);
    if (holds_integers()) integers_.push_back(0);
    if (type_ == kDate) days_.push_back(0);
    if (type_ == kDecimal) decimals_.emplace_back();
    if (type_ == kDecimal && units_.size() == size_) units_.push_back(0);
    EndValue(/*is_present=*/false);
  }
}

void Column::Append(std::string_view text) {
  if (type_ >= kDecimal) {
    const DataType type{KindOf(type_)};
    const std::optional<Datum> value = ParseDatum(type, text);
    if (!value) Refuse(text, "is no " + type.Name());
    return Append(*value);
  }
  if (type_ == kBoolean) {
    if (text != "true" && text != "false") Refuse(text, "is no boolean");
    AppendBit(truths_, text == "true");
  } else if (!holds_bytes() && !AppendNumber(text)) {
    if (!untyped_as_) Refuse(text, type_ == kInteger ? "is no integer" : "is no number");
    type_ = *untyped_as_;
  }
  if (type_ == kText && !IsUtf8(text)) Refuse(text, "is not UTF-8: pass binary=True");
  if (holds_bytes() || untyped_as_)
    offsets_.push_back(static_cast<int32_t>(bytes_.append(text).size()));
  EndValue(/*is_present=*/true);
}

void Column::AppendInteger(int64_t number) {
  assert(holds_integers());
  integers_.push_back(number);
  EndValue(/*is_present=*/true);
}

// Returns false if the text is no number that the column can hold.
bool Column::AppendNumber(std::string_view text) {
  if (const std::optional<int64_t> integer = type_ != kReal ? ParseInteger(text) : std::nullopt) {
    integers_.push_back(*integer);
    return true;
  }
  double real = 0;
  if (type_ == kInteger || (untyped_as_ && !Number::Parse(text)) ||
      !absl::SimpleAtod({text.data(), text.size()}, &real))
    return false;
  if (std::exchange(type_, kReal) != kReal) reals_.assign(integers_.begin(), integers_.end());
  reals_.push_back(real);
  return true;
}

std::vector<const void*> Column::Buffers() const {
  if (holds_bytes()) return {present_.data(), offsets_.data(), bytes_.data()};
  if (type_ == kBoolean) return {present_.data(), truths_.data()};
  if (type_ == kReal) return {present_.data(), reals_.data()};
  if (type_ == kDate) return {present_.data(), days_.data()};
  if (type_ != kDecimal) return {present_.data(), integers_.data()};
  if (units_.size() == size_) return {present_.data(), units_.data()};
  Refuse(Datum::OfDecimal(decimals_[units_.size()]).Text(decimal_type_),
         "does not fit Arrow's " + decimal_type_.Name() +
             ": CAST it to a DECIMAL(p, s) that holds it");
}

void Column::AppendBit(Bits& bits, bool bit) const {
  if (size_ % 8 == 0) bits.push_back(0);
  if (bit) bits.back() |= 1 << size_ % 8;
}

void Column::EndValue(bool is_present) {
  AppendBit(present_, is_present);
  if (!is_present) ++missing_;
  ++size_;
}

void Column::Refuse(std::string_view text, std::string_view problem) const {
  throw Error(Code::kBadValue,
              fmt::format("in the column {}, {} {}", Quoted(name_), Quoted(text), problem));
}

}  // namespace colonnade::columnar
