#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include "query/expr.h"

// Conversions between types.
namespace colonnade::query {

// Returns the number of the kind `to` that equals `value`, or NULL if there is none.
// REQUIRES: both kinds are numeric, and the value is not NULL.
Datum EqualNumber(const Datum& value, TypeKind from, TypeKind to);

// Returns the constant that a number in a statement stands for: an INTEGER if it can be, a DECIMAL
// if it has more digits than a DOUBLE keeps, and else a DOUBLE. Returns null if the text is no
// number, or beyond what a DOUBLE can hold.
ExprPtr NumberConstant(std::string_view text);

// Whether the expression is untyped, and not a string in quotes, which takes any type that it
// meets.
bool IsUntypedValue(const Expr& expr);
// Returns a number or an untyped value as an untyped number. It is NULL where a value spells none.
ExprPtr Numeric(ExprPtr expr);
// Returns the argument of such a call, or null if `expr` is none.
const Expr* ArgumentOfNumeric(const Expr& expr);

enum class CastMode : uint8_t {
  // Loses nothing that was written: a value that does not fit is kBadValue. It stays among numbers
  // or among times, but an untyped string or NULL becomes anything, and anything becomes untyped.
  kImplicit,
  kExplicit,  // CAST, which also rounds, and goes to and from text.
  kTry,       // TRY_CAST, which gives NULL where CAST would fail.
};

// Returns the expression as one of that type, or throws kTypeMismatch. `target` names the place in
// errors, such as `the column "n"`.
ExprPtr Cast(ExprPtr expr, DataType type, CastMode mode = CastMode::kImplicit,
             std::string_view target = {});

// Gives an untyped string or NULL the type of what it meets, and a DOUBLE constant that of a
// DECIMAL which it meets, since it was written in decimal. Returns anything else as it is.
ExprPtr Meeting(ExprPtr expr, DataType other);

// Casts the expressions to the one type that can stand for them all, and returns that. Throws
// kTypeMismatch, in which `what` names them.
DataType Unify(std::span<ExprPtr> exprs, std::string_view what);

}  // namespace colonnade::query
