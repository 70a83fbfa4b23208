#include "query/accumulator.h"

#include <fmt/core.h>
#include <algorithm>
#include <cassert>
#include "colonnade/error.h"
#include "model/decimal.h"
#include "model/text.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/operations.h"
#include "query/rounded_decimal.h"

namespace colonnade::query {
namespace {

using enum AggregateFunction;
using enum TypeKind;

// In the order of AggregateFunction.
constexpr std::string_view kNames[] = {"COUNT", "SUM", "AVG", "MIN", "MAX"};

}  // namespace

std::optional<AggregateFunction> AggregateNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<AggregateFunction>(found - std::begin(kNames));
}

AggregateCall AggregateCall::Of(AggregateFunction function, ExprPtr argument, bool is_distinct) {
  const bool is_untyped = IsUntypedValue(*argument);
  if ((function == kSum || function == kAverage) && !is_untyped)
    argument = AsNumber(std::move(argument), kNames[static_cast<size_t>(function)]);
  DataType type = argument->type;
  if (function == kAverage) type = {type.kind == kDecimal ? kDecimal : kDouble};
  if (is_untyped) type = {kUntypedNumber, 0, static_cast<uint8_t>(function == kAverage ? 1 : 0)};
  if (function == kCount) type = {kInteger};
  if (function == kSum && type.precision != 0) type.precision = kMaxDecimalDigits;
  const bool counts_repeats = function != kMin && function != kMax;
  return {function, std::move(argument), is_distinct && counts_repeats, {.type = type}};
}

std::string AggregateCall::Text() const {
  const bool counts_rows = function == kCount && !is_distinct && argument->is_constant() &&
                           !argument->constant.is_null();
  return fmt::format("{}({}{})", kNames[static_cast<size_t>(function)],
                     is_distinct ? "DISTINCT " : "", counts_rows ? "*" : ToText(*argument));
}

size_t Accumulator::Add(const AggregateCall& call, const Datum& value) {
  assert(!value.is_null());
  const bool is_first = count_++ == 0;
  if (call.function == kCount) return 0;
  const TypeKind kind = call.argument->type.kind;
  if (call.result.type.kind == kUntypedNumber) return AddUntyped(call, value.bytes());
  if (call.function == kSum || call.function == kAverage) {
    if (kind == kDouble) {
      // Infinities of both signs make a NULL, which has to stay.
      if (is_first || !value_.is_null()) value_ = Datum::OfDouble(value_.real() + value.real());
    } else if (kind == kInteger) {
      value_ = Datum::OfDecimal({value_.decimal().units + value.integer()});
    } else if (const std::optional<Decimal> sum =
                   colonnade::Add(value_.decimal(), value.decimal())) {
      value_ = Datum::OfDecimal(*sum);
    } else {
      ThrowOverflow(call.Text(), kDecimal);
    }
    return 0;
  }
  if (!is_first) {
    const int order =
        ComparatorOf(kind, kind)(value, IsString(kind) ? Datum::OfBytes(bytes_) : value_);
    if (call.function == kMin ? order >= 0 : order <= 0) return 0;
  }
  const size_t capacity = bytes_.capacity();
  if (IsString(kind)) {
    bytes_ = value.bytes();
  } else {
    value_ = value;
  }
  return bytes_.capacity() - capacity;
}

size_t Accumulator::AddUntyped(const AggregateCall& call, std::string_view text) {
  const size_t before = untyped_ ? sizeof(Untyped) + untyped_->extreme.bytes() : 0;
  if (!untyped_) untyped_ = std::make_unique<Untyped>();
  if (call.function == kMin || call.function == kMax) {
    untyped_->extreme.Add(text, call.function == kMin);
  } else if (!untyped_->sum.Add(text)) {
    throw Error(
        Code::kBadValue,
        fmt::format(
            "{} has met {}, which is no number: TRY_CAST({} AS DOUBLE) gives NULL for such a value",
            call.Text(), Quoted(text), ToText(*call.argument)));
  }
  return sizeof(Untyped) + untyped_->extreme.bytes() - before;
}

std::string Accumulator::UntypedResult(const AggregateCall& call) const {
  if (call.function == kSum) return untyped_->sum.Text();
  return call.function == kAverage ? untyped_->sum.Mean(count_)
                                   : std::string(untyped_->extreme.Result());
}

Datum Accumulator::Result(const AggregateCall& call, Arena& arena) const {
  if (call.function == kCount) return Datum::OfInteger(count_);
  const TypeKind kind = call.argument->type.kind;
  if (untyped_) return Datum::OfBytes(arena.Copy(UntypedResult(call)));
  if (count_ != 0 && IsString(kind)) return Datum::OfBytes(arena.Copy(bytes_));
  if (value_.is_null()) return value_;
  const Int128 units = value_.decimal().units;
  if (call.function == kAverage && kind == kDecimal) {
    const std::optional<Decimal> mean = RoundedQuotient(value_.decimal(), {count_});
    if (!mean) ThrowOverflow(call.Text(), kDecimal);
    return Datum::OfDecimal(*mean);
  }
  if (call.function == kAverage) {
    const long double sum = kind == kDouble ? value_.real() : static_cast<long double>(units);
    return Datum::OfDouble(static_cast<double>(sum / static_cast<long double>(count_)));
  }
  if (call.function != kSum || kind != kInteger) return value_;
  if (units != static_cast<int64_t>(units)) ThrowOverflow(call.Text(), kInteger);
  return Datum::OfInteger(static_cast<int64_t>(units));
}

}  // namespace colonnade::query
