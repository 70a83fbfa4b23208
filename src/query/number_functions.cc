#include <algorithm>
#include <cmath>
#include "model/decimal.h"
#include "query/cast.h"
#include "query/functions.h"
#include "query/operations.h"

namespace colonnade::query {
namespace {

using enum TypeKind;

ExprPtr BindAbs(std::string_view name, Arguments in) {
  const ExprPtr number = AsNumber(in[0], name);
  return Call("ABS", number->type, {number}, [kind = number->type.kind](const Datum* x, Arena&) {
    if (kind == kDouble) return Datum::OfDouble(std::abs(x->real()));
    if (kind == kDecimal)
      return x->decimal().units < 0 ? Datum::OfDecimal(colonnade::Negate(x->decimal())) : *x;
    if (x->integer() == INT64_MIN) ThrowOverflow("ABS", kInteger);
    return Datum::OfInteger(std::abs(x->integer()));
  });
}

ExprPtr BindFloorOrCeiling(std::string_view name, Arguments in) {
  ExprPtr number = AsNumber(in[0], name);
  const TypeKind kind = number->type.kind;
  if (kind == kInteger) return number;
  const DataType type = kind == kDouble ? number->type : DataType{kDecimal, kMaxDecimalDigits, 0};
  return Call(
      std::string(name), type, {number},
      [kind, is_floor = name == "FLOOR"](const Datum* x, Arena&) {
        if (kind == kDouble)
          return Datum::OfDouble(is_floor ? std::floor(x->real()) : std::ceil(x->real()) + 0.0);
        using colonnade::Negate;
        return Datum::OfDecimal(is_floor ? Floor(x->decimal())
                                         : Negate(Floor(Negate(x->decimal()))));
      });
}

double RoundDouble(double number, int64_t digits) {
  const double unit = std::pow(10.0, std::abs(static_cast<double>(digits)));
  if (digits < 0) return std::isinf(unit) ? 0 : std::round(number / unit) * unit + 0.0;
  const double scaled = number * unit;
  return std::isfinite(scaled) ? std::round(scaled) / unit + 0.0 : number;
}

// Halves go away from zero, and the type stays what it was.
ExprPtr BindRound(std::string_view name, Arguments in) {
  const ExprPtr number = AsNumber(in[0], name);
  const ExprPtr digits =
      in.size() == 2 ? Cast(in[1], {kInteger}) : Constant({kInteger}, Datum::OfInteger(0));
  const auto scale_of = [](const Datum& count) {
    return static_cast<int>(
        std::clamp<int64_t>(count.integer(), -kMaxDecimalDigits, kMaxDecimalDigits));
  };
  const TypeKind kind = number->type.kind;
  DataType type{kind};
  if (kind == kDecimal && digits->is_constant()) {
    type = {kDecimal, kMaxDecimalDigits,
            static_cast<uint8_t>(std::max(scale_of(digits->constant), 0))};
  }
  return Call("ROUND", type, {number, digits}, [kind, scale_of](const Datum* x, Arena&) {
    if (kind == kDouble) return Datum::OfDouble(RoundDouble(x[0].real(), x[1].integer()));
    if (kind == kInteger && x[1].integer() >= 0) return x[0];
    const std::optional<Decimal> rounded =
        Rescale(kind == kInteger ? Decimal{x[0].integer()} : x[0].decimal(), scale_of(x[1]));
    if (!rounded || (kind == kInteger && rounded->units != static_cast<int64_t>(rounded->units)))
      ThrowOverflow("ROUND", kind);
    return kind == kInteger ? Datum::OfInteger(static_cast<int64_t>(rounded->units))
                            : Datum::OfDecimal(*rounded);
  });
}

constexpr Function kFunctions[] = {
    {"ABS", 1, 1, BindAbs},
    {"CEIL", 1, 1, BindFloorOrCeiling},
    {"CEILING", 1, 1, BindFloorOrCeiling},
    {"FLOOR", 1, 1, BindFloorOrCeiling},
    {"ROUND", 1, 2, BindRound},
};

}  // namespace

std::span<const Function> NumberFunctions() { return kFunctions; }

}  // namespace colonnade::query
