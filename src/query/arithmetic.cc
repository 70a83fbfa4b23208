#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include "colonnade/error.h"
#include "model/calendar.h"
#include "model/decimal.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/operations.h"
#include "query/rounded_decimal.h"

namespace colonnade::query {
namespace {

using enum TypeKind;

void CheckDivisor(bool is_zero) {
  if (is_zero)
    throw Error(Code::kBadValue, "division by zero: NULLIF(divisor, 0) gives NULL instead");
}

int64_t OnIntegers(char symbol, int64_t a, int64_t b) {
  int64_t result = 0;
  bool has_overflowed = false;
  if (symbol == '+') {
    has_overflowed = __builtin_add_overflow(a, b, &result);
  } else if (symbol == '-') {
    has_overflowed = __builtin_sub_overflow(a, b, &result);
  } else if (symbol == '*') {
    has_overflowed = __builtin_mul_overflow(a, b, &result);
  } else if (b == -1) {  // The processor traps on the least integer over -1.
    has_overflowed = symbol == '/' && __builtin_sub_overflow(0, a, &result);
  } else {
    CheckDivisor(b == 0);
    result = symbol == '/' ? a / b : a % b;
  }
  if (has_overflowed) ThrowOverflow(fmt::format("{} {} {}", a, symbol, b), kInteger);
  return result;
}

double OnDoubles(char symbol, double a, double b) {
  if (symbol == '+') return a + b;
  if (symbol == '-') return a - b;
  if (symbol == '*') return a * b;
  CheckDivisor(b == 0);
  return symbol == '/' ? a / b : std::fmod(a, b);
}

std::optional<Decimal> Remainder(Decimal a, Decimal b) {
  CheckDivisor(b.units == 0);
  const int scale = std::max(a.scale, b.scale);
  const std::optional<Decimal> left = Rescale(a, scale);
  const std::optional<Decimal> right = Rescale(b, scale);
  return left && right ? std::optional(Decimal{left->units % right->units, scale}) : std::nullopt;
}

// Only a result whose type has no scale of its own `may_round`.
Decimal OnDecimals(char symbol, Decimal a, Decimal b, bool may_round) {
  std::optional<Decimal> result;
  if (symbol == '/') {
    CheckDivisor(b.units == 0);
    result = RoundedQuotient(a, b);
  } else if (symbol == '*') {
    result = may_round ? RoundedProduct(a, b) : Multiply(a, b);
  } else {
    result = symbol == '%' ? Remainder(a, b) : Add(a, symbol == '+' ? b : colonnade::Negate(b));
  }
  if (!result) ThrowOverflow({&symbol, 1}, kDecimal);
  return *result;
}

ExprPtr OfNumbers(char symbol, ExprPtr left, ExprPtr right) {
  const auto is_either = [&](TypeKind kind) {
    return left->type.kind == kind || right->type.kind == kind;
  };
  const std::string name(1, symbol);
  if (is_either(kDouble)) {
    return Call(name, {kDouble}, {Cast(left, {kDouble}), Cast(right, {kDouble})},
                [symbol](const Datum* in, Arena&) {
                  return Datum::OfDouble(OnDoubles(symbol, in[0].real(), in[1].real()));
                });
  }
  if (!is_either(kDecimal)) {
    return Call(name, {kInteger}, {left, right}, [symbol](const Datum* in, Arena&) {
      return Datum::OfInteger(OnIntegers(symbol, in[0].integer(), in[1].integer()));
    });
  }
  const DataType a = left->type;
  const DataType b = right->type;
  const int scale = symbol == '*' ? a.scale + b.scale : std::max(a.scale, b.scale);
  // A product with more digits after its point would leave too few before it.
  constexpr int kMaxExactScale = 18;
  const bool has_scale =
      symbol != '/' && a != DataType{kDecimal} && b != DataType{kDecimal} &&
      (symbol != '*' || scale <= std::max({kMaxExactScale, int{a.scale}, int{b.scale}}));
  const DataType type = has_scale
                            ? DataType{kDecimal, kMaxDecimalDigits, static_cast<uint8_t>(scale)}
                            : DataType{kDecimal};
  return Call(name, type, {left, right}, [symbol, a, b, has_scale](const Datum* in, Arena&) {
    const auto exact = [](DataType of, const Datum& number) {
      return of.kind == kInteger ? Decimal{number.integer()} : number.decimal();
    };
    return Datum::OfDecimal(OnDecimals(symbol, exact(a, in[0]), exact(b, in[1]), !has_scale));
  });
}

Interval Scaled(Interval span, int64_t factor) {
  return {OnIntegers('*', span.months, factor), OnIntegers('*', span.microseconds, factor)};
}

// Returns null unless the operands have types for which the operator means something.
ExprPtr OfTimes(char symbol, ExprPtr left, ExprPtr right) {
  if (symbol != '-' && (IsTemporal(right->type.kind) || left->type.kind == kInteger))
    std::swap(left, right);
  const TypeKind a = left->type.kind;
  const TypeKind b = right->type.kind;
  const std::string name(1, symbol);
  if (symbol == '*' && a == kInterval && b == kInteger) {
    return Call(name, {kInterval}, {left, right}, [](const Datum* in, Arena&) {
      return Datum::OfInterval(Scaled(in[0].interval(), in[1].integer()));
    });
  }
  if (symbol != '+' && symbol != '-') return nullptr;
  if (a == kInterval && b == kInterval) {
    return Call(name, {kInterval}, {left, right}, [symbol](const Datum* in, Arena&) {
      const Interval x = in[0].interval();
      const Interval y = in[1].interval();
      return Datum::OfInterval({OnIntegers(symbol, x.months, y.months),
                                OnIntegers(symbol, x.microseconds, y.microseconds)});
    });
  }
  if (a == kDate && (b == kInteger || (b == kDate && symbol == '-'))) {
    return Call(name, {b == kDate ? kInteger : kDate}, {left, right},
                [symbol, b](const Datum* in, Arena&) {
                  const int64_t days = OnIntegers(symbol, in[0].integer(), in[1].integer());
                  if (b == kInteger && !IsInCalendar(Int128{days} * kMicrosPerDay))
                    ThrowOverflow({&symbol, 1}, kDate);
                  return Datum::OfInteger(days);
                });
  }
  if (!IsTemporal(a)) return nullptr;
  const DataType type{std::max(a, kTimestamp)};
  if (b == kInterval) {
    return Call(name, type, {Cast(left, type), right}, [symbol](const Datum* in, Arena&) {
      const std::optional<int64_t> time =
          AddInterval(in[0].integer(), Scaled(in[1].interval(), symbol == '+' ? 1 : -1));
      if (!time) ThrowOverflow({&symbol, 1}, kTimestamp);
      return Datum::OfInteger(*time);
    });
  }
  if (!IsTemporal(b) || symbol != '-') return nullptr;
  return Call(name, {kInterval}, {Cast(left, type), Cast(right, type)},
              [](const Datum* in, Arena&) {
                return Datum::OfInterval({.microseconds = in[0].integer() - in[1].integer()});
              });
}

bool IsOfTime(const Expr& expr) {
  return IsTemporal(expr.type.kind) || expr.type.kind == kInterval;
}

}  // namespace

ExprPtr Arithmetic(char symbol, ExprPtr left, ExprPtr right) {
  if (IsOfTime(*left) || IsOfTime(*right)) {
    if (left->type.kind == kNull || right->type.kind == kNull) return Constant({kNull}, {});
    if (symbol == '-') {
      left = Meeting(std::move(left), right->type);
      right = Meeting(std::move(right), left->type);
    }
    if (ExprPtr result = OfTimes(symbol, left, right)) return result;
    throw Error(
        Code::kTypeMismatch,
        fmt::format(
            "{} {} {} has no meaning: add or subtract an INTERVAL, such as INTERVAL '1 day'",
            left->type.Name(), symbol, right->type.Name()));
  }
  const std::string place = fmt::format("'{}'", symbol);
  left = AsNumber(std::move(left), place);
  right = Meeting(AsNumber(std::move(right), place), left->type);
  left = Meeting(std::move(left), right->type);
  return OfNumbers(symbol, std::move(left), std::move(right));
}

ExprPtr Negate(ExprPtr operand) {
  if (operand->type.kind != kInterval) operand = AsNumber(std::move(operand), "'-'");
  const DataType type = operand->type;
  return Call("-", type, {std::move(operand)}, [kind = type.kind](const Datum* in, Arena&) {
    if (kind == kInteger) return Datum::OfInteger(OnIntegers('-', 0, in->integer()));
    if (kind == kDouble) return Datum::OfDouble(0 - in->real());
    if (kind == kDecimal) return Datum::OfDecimal(colonnade::Negate(in->decimal()));
    return Datum::OfInterval(Scaled(in->interval(), -1));
  });
}

}  // namespace colonnade::query
