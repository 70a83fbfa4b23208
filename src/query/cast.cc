#include "query/cast.h"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include "colonnade/error.h"
#include "model/calendar.h"
#include "model/decimal.h"
#include "model/number.h"
#include "model/text.h"
#include "model/types.h"

namespace colonnade::query {
namespace {

using enum TypeKind;
using Converted = std::optional<Datum>;

Converted ToNumber(const Datum& value, DataType from, DataType to, bool may_round) {
  if (from.kind == kInteger && to.kind == kDouble)
    return Datum::OfDouble(static_cast<double>(value.integer()));
  if (from.kind == kDouble && to.kind == kInteger) {
    const double whole = std::trunc(value.real());
    if ((whole != value.real() && !may_round) || whole < -0x1p63 || whole >= 0x1p63)
      return std::nullopt;
    return Datum::OfInteger(static_cast<int64_t>(whole));
  }
  std::string text = value.Text(from);
  if (may_round && to.kind == kInteger) text = text.substr(0, text.find('.'));
  if (may_round && to.precision != 0) {
    // A DOUBLE may be too small for a DECIMAL to spell, and then rounds to 0.
    const bool is_tiny = from.kind == kDouble && std::abs(value.real()) < 1e-21;
    const std::optional<Decimal> exact =
        ParseDecimal(is_tiny ? fmt::format("{:.38f}", value.real()) : text);
    const std::optional<Decimal> rounded = exact ? Rescale(*exact, to.scale) : std::nullopt;
    if (!rounded) return std::nullopt;
    text = Datum::OfDecimal(*rounded).Text({kDecimal});
  }
  return ParseDatum(to, text);
}

// A DATE is its midnight, and a TIMESTAMP meets a TIMESTAMPTZ as a time in UTC.
Converted ToTime(const Datum& value, TypeKind from, TypeKind to, bool may_round) {
  const int64_t micros = from == kDate ? value.integer() * kMicrosPerDay : value.integer();
  if (to != kDate) return Datum::OfInteger(micros);
  return may_round || micros % kMicrosPerDay == 0 ? Converted(Datum::OfInteger(DayOf(micros)))
                                                  : std::nullopt;
}

Converted FromString(std::string_view text, DataType to, bool may_round) {
  if (const Converted exact = ParseDatum(to, text); exact || !may_round) return exact;
  const DataType widest{IsNumeric(to.kind) ? kDecimal : kTimestampTz};
  const Converted value =
      to.precision != 0 || IsTemporal(to.kind) ? ParseDatum(widest, text) : std::nullopt;
  if (!value) return std::nullopt;
  return IsNumeric(to.kind) ? ToNumber(*value, widest, to, may_round)
                            : ToTime(*value, widest.kind, to.kind, may_round);
}

Converted Convert(const Datum& value, DataType from, DataType to, bool may_round, Arena& arena) {
  if (IsString(from.kind)) return FromString(value.bytes(), to, may_round);
  if (IsString(to.kind)) return Datum::OfBytes(arena.Copy(value.Text(from)));
  if (IsTemporal(from.kind)) return ToTime(value, from.kind, to.kind, may_round);
  if (from.kind == kBoolean) return value;
  if (to.kind == kBoolean) return Datum::OfBoolean(value.integer() != 0);
  return ToNumber(value, from, to, may_round);
}

bool AreAkin(TypeKind a, TypeKind b) {
  return a == b || (IsNumeric(a) && IsNumeric(b)) || (IsTemporal(a) && IsTemporal(b));
}

bool CanCast(TypeKind from, TypeKind to, CastMode mode) {
  if (from == kNull || IsUntyped(from) || IsUntyped(to) || AreAkin(from, to)) return true;
  const bool is_truth_value = std::minmax(from, to) == std::minmax(kInteger, kBoolean);
  return mode != CastMode::kImplicit && (IsString(from) || IsString(to) || is_truth_value);
}

// Returns the type for the values of both. REQUIRES: they are akin.
DataType Wider(DataType a, DataType b) {
  if (a == b) return a;
  if (a.kind == kDouble || b.kind == kDouble) return {kDouble};
  if (IsTemporal(a.kind)) return {std::max(a.kind, b.kind)};
  const auto has_scale = [](DataType type) { return type.kind == kInteger || type.precision != 0; };
  if (!has_scale(a) || !has_scale(b)) return {kDecimal};
  return {kDecimal, kMaxDecimalDigits, std::max(a.scale, b.scale)};
}

ExprPtr DecimalConstant(Decimal number) {
  return Constant({kDecimal, kMaxDecimalDigits, static_cast<uint8_t>(number.scale)},
                  Datum::OfDecimal(number));
}

}  // namespace

Datum EqualNumber(const Datum& value, TypeKind from, TypeKind to) {
  if (from == to) return value;
  Converted number = ToNumber(value, {from}, {to}, /*may_round=*/false);
  const auto is_equal = [&] { return number && ComparatorOf(from, to)(value, *number) == 0; };
  // Beyond 2^53 a DOUBLE equals the integer that its text spells, which may not be its binary
  // value.
  if (!is_equal() && from == kDouble) number = ParseDatum({to}, value.Text({from}));
  return is_equal() ? *number : Datum();
}

ExprPtr NumberConstant(std::string_view text) {
  constexpr Int128 kExactInDouble = 1'000'000'000'000'000;
  const bool is_whole = text.find_first_of(".eE") == std::string_view::npos;
  if (const Converted whole = is_whole ? ParseDatum({kInteger}, text) : std::nullopt)
    return Constant({kInteger}, *whole);
  const Converted real = ParseDatum({kDouble}, text);
  if (!real) return nullptr;
  // What a DOUBLE prints is that DOUBLE, however many digits it has.
  const std::optional<Decimal> exact = ParseDecimal(Trimmed(text));
  if (exact && text.find_first_of("eE") == std::string_view::npos) {
    const Int128 digits = Normalize(*exact).units;
    const bool is_long = digits >= kExactInDouble || digits <= -kExactInDouble;
    if (is_whole ||
        (is_long && ComparatorOf(kDouble, kDecimal)(*real, Datum::OfDecimal(*exact)) != 0))
      return DecimalConstant(*exact);
  }
  return Constant({kDouble}, *real);
}

bool IsUntypedValue(const Expr& expr) {
  return expr.type.kind == kUntypedNumber || (expr.type.kind == kUntyped && !expr.is_constant());
}

ExprPtr Numeric(ExprPtr expr) {
  if (ArgumentOfNumeric(*expr) != nullptr) return expr;
  const DataType from = expr->type;
  if (expr->is_constant() && !expr->name.empty())
    return Constant({kUntypedNumber}, Datum::OfBytes(expr->name));
  return Make({.kind = Expr::Kind::kCall,
               .type = {kUntypedNumber},
               .arguments = {std::move(expr)},
               .name = "NUMERIC",
               .function = [from](const Datum* value, Arena& arena) {
                 if (IsNumeric(from.kind))
                   return Datum::OfBytes(arena.Copy(StoredTextOf({from}, *value)));
                 return Number::Parse(value->bytes()) ? *value : Datum();
               }});
}

const Expr* ArgumentOfNumeric(const Expr& expr) {
  return expr.kind == Expr::Kind::kCall && expr.name == "NUMERIC" ? expr.arguments[0].get()
                                                                  : nullptr;
}

ExprPtr Cast(ExprPtr expr, DataType type, CastMode mode, std::string_view target) {
  const DataType from = expr->type;
  if (from == type) return expr;
  std::string goal =
      target.empty() ? type.Name() : fmt::format("{}, which is {}", target, type.Name());
  if (!CanCast(from.kind, type.kind, mode)) {
    const bool would_cast = CanCast(from.kind, type.kind, CastMode::kExplicit);
    throw Error(Code::kTypeMismatch,
                fmt::format("{} is {}, and {} {}{}", ToText(*expr), from.Name(),
                            would_cast ? "does not go with" : "cannot be cast to", goal,
                            would_cast ? fmt::format(": use CAST(... AS {})", type.Name()) : ""));
  }
  if (from.kind == kNull) return Constant(type, {});
  const bool is_stored = IsUntypedValue(*expr);
  const auto convert = [from, type, mode, is_stored, goal = std::move(goal)](const Datum* value,
                                                                             Arena& arena) {
    const Converted converted = Convert(*value, from, type, mode != CastMode::kImplicit, arena);
    if (converted || mode == CastMode::kTry) return converted.value_or(Datum());
    const std::string_view advice = mode == CastMode::kExplicit || is_stored
                                        ? ": TRY_CAST gives NULL for such a value"
                                    : IsNumeric(from.kind) ? ": ROUND or CAST drops digits"
                                                           : "";
    throw Error(Code::kBadValue,
                fmt::format("{} does not fit {}{}", Quoted(value->Text(from)), goal, advice));
  };
  if (from.kind == kUntyped && expr->is_constant() && mode == CastMode::kImplicit &&
      !expr->constant.is_null()) {
    Arena arena;  // A misspelled literal is an error even if no row gets to it.
    return Constant(type, convert(&expr->constant, arena));
  }
  constexpr const char* kNames[] = {"AS_", "CAST_", "TRY_CAST_"};
  return Make({.kind = Expr::Kind::kCall,
               .type = type,
               .arguments = {std::move(expr)},
               .name = kNames[static_cast<size_t>(mode)] + DataType{type.kind}.Name(),
               .function = convert});
}

ExprPtr Meeting(ExprPtr expr, DataType other) {
  const TypeKind kind = expr->type.kind;
  const bool has_value = expr->is_constant() && !expr->constant.is_null();
  if (kind == kDouble && other.kind == kDecimal && has_value) {
    const std::optional<Decimal> exact = ParseDecimal(expr->constant.Text(expr->type));
    return exact ? DecimalConstant(Normalize(*exact)) : expr;
  }
  if ((!IsUntyped(kind) && kind != kNull) || other.kind == kNull) return expr;
  if (kind == kUntyped && has_value) {
    // The string need not fit the other's type to be compared with it: an INTEGER may meet '1.5'.
    const std::string_view text = expr->constant.bytes();
    if (ExprPtr number = IsNumeric(other.kind) ? NumberConstant(text) : nullptr)
      return Meeting(std::move(number), other);
    if (other.kind == kDate && !ParseDatum(other, text) && ParseDatum({kTimestamp}, text))
      other = {kTimestamp};
  }
  return Cast(std::move(expr), other);
}

DataType Unify(std::span<ExprPtr> exprs, std::string_view what) {
  const auto is_loose = [](DataType type) { return type.kind == kNull || IsUntyped(type.kind); };
  // Constants adapt to the rest, so the rest is looked at first.
  DataType type{kNull};
  bool has_untyped_value = false;
  for (const bool takes_constants : {false, true}) {
    for (ExprPtr& expr : exprs) {
      if (expr->is_constant() != takes_constants) continue;
      has_untyped_value |= IsUntypedValue(*expr);
      if (!is_loose(type) && !IsUntypedValue(*expr)) expr = Meeting(std::move(expr), type);
      if (is_loose(expr->type) || is_loose(type)) {
        const bool says_more =
            expr->type.kind != kNull && (expr->type.kind != kUntyped || type.kind == kNull);
        if (says_more && is_loose(type)) type = expr->type;
      } else if (AreAkin(type.kind, expr->type.kind)) {
        type = Wider(type, expr->type);
      } else {
        throw Error(Code::kTypeMismatch,
                    fmt::format("{} are {} and {}: use CAST to make them one type", what,
                                type.Name(), expr->type.Name()));
      }
    }
  }
  // No one numeric type holds all that an untyped value may spell.
  if (has_untyped_value && IsNumeric(type.kind)) type = {kUntypedNumber};
  for (ExprPtr& expr : exprs) expr = Cast(std::move(expr), type);
  return type;
}

}  // namespace colonnade::query
