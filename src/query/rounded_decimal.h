#pragma once

#include <optional>

#include "colonnade/rows.h"

// Arithmetic whose exact result may have too many digits. It is rounded, half away from zero, to 18
// digits after the point, or to as many as an operand has, and loses the zeros at its end. It is
// nullopt if even that does not fit.
namespace colonnade::query {

// REQUIRES: `b` is not zero.
std::optional<Decimal> RoundedQuotient(Decimal a, Decimal b);
std::optional<Decimal> RoundedProduct(Decimal a, Decimal b);

}  // namespace colonnade::query
