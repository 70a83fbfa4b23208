#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/rows.h"

// Exact arithmetic on numbers of up to kMaxDecimalDigits digits. A function that returns an
// optional returns nullopt if the result would need more.
namespace colonnade {

// Returns 10^exponent. REQUIRES: the exponent is from 0 to kMaxDecimalDigits.
Int128 PowerOfTen(int exponent);

// Reads [+-]digits[.digits][e[+-]digits], which may lack the digits on one side of the point.
// Returns nullopt for any other text too. The scale is as written, as far as it fits.
std::optional<Decimal> ParseDecimal(std::string_view text);
// Appends all the digits of its scale, and no exponent.
void AppendDecimal(Decimal number, std::string& out);

// Returns the number with that scale, rounding half away from zero. A negative scale rounds to
// tens, hundreds and so on, and gives the scale 0.
std::optional<Decimal> Rescale(Decimal number, int scale);
// Returns the number without the zeros at the end of its fraction.
Decimal Normalize(Decimal number);
// Returns the largest whole number that is not above it.
Decimal Floor(Decimal number);

std::optional<Decimal> Add(Decimal a, Decimal b);
std::optional<Decimal> Multiply(Decimal a, Decimal b);
inline Decimal Negate(Decimal number) { return {-number.units, number.scale}; }

// A decimal split so that all of them compare alike, whatever their scale.
struct DecimalParts {
  static DecimalParts Of(Decimal number);
  // Returns the number without zeros at the end of its fraction.
  Decimal Join() const;

  Int128 whole = 0;     // The floor.
  Int128 fraction = 0;  // In units of 10^-kMaxDecimalDigits, and never negative.

  auto operator<=>(const DecimalParts&) const = default;
};

}  // namespace colonnade
