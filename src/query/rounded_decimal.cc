#include "query/rounded_decimal.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cassert>

#include "model/decimal.h"

namespace colonnade::query {
namespace {

// It holds the product of three decimals' units.
using Wide = boost::multiprecision::int512_t;

// Returns `numerator` / `denominator`, for the operands `a` and `b`.
std::optional<Decimal> Rounded(const Wide& numerator, const Wide& denominator, Decimal a,
                               Decimal b) {
  constexpr int kLeastScale = 18;
  int scale = std::max({kLeastScale, a.scale, b.scale});
  Wide units = (2 * abs(numerator) * PowerOfTen(scale) + abs(denominator)) / (2 * abs(denominator));
  for (; scale > 0 && units % 10 == 0; --scale) units /= 10;
  if (units >= PowerOfTen(kMaxDecimalDigits)) return std::nullopt;
  return Decimal{static_cast<Int128>(units) * numerator.sign() * denominator.sign(), scale};
}

}  // namespace

std::optional<Decimal> RoundedQuotient(Decimal a, Decimal b) {
  assert(b.units != 0);
  return Rounded(Wide(a.units) * PowerOfTen(b.scale), Wide(b.units) * PowerOfTen(a.scale), a, b);
}

std::optional<Decimal> RoundedProduct(Decimal a, Decimal b) {
  return Rounded(Wide(a.units) * b.units, Wide(PowerOfTen(a.scale)) * PowerOfTen(b.scale), a, b);
}

}  // namespace colonnade::query
