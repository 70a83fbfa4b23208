#include "model/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "model/number_text.h"
#include "model/text.h"

namespace colonnade {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers = {1};
  for (size_t at = 1; at < powers.size(); ++at) powers[at] = powers[at - 1] * 10;
  return powers;
}();

Int128 Magnitude(Int128 number) { return number < 0 ? -number : number; }

std::optional<Decimal> IfItFits(Int128 units, int scale) {
  const Int128 limit = kPowersOfTen.back();
  if (units >= limit || units <= -limit || scale > kMaxDecimalDigits) return std::nullopt;
  return Decimal{units, scale};
}

}  // namespace

Int128 PowerOfTen(int exponent) {
  assert(exponent >= 0 && exponent <= kMaxDecimalDigits);
  return kPowersOfTen[exponent];
}

std::optional<Decimal> ParseDecimal(std::string_view text) {
  const bool is_negative = ConsumeSign(text);
  std::string digits(ConsumeDigits(text));
  int64_t scale = 0;
  if (ConsumePrefix(text, ".")) {
    const std::string_view fraction = ConsumeDigits(text);
    digits += fraction;
    scale = std::ssize(fraction);
  }
  if (digits.empty()) return std::nullopt;
  if (ConsumePrefix(text, "e") || ConsumePrefix(text, "E")) {
    const bool is_downward = ConsumeSign(text);
    const std::optional<int64_t> exponent = ParseInteger(ConsumeDigits(text));
    if (!exponent || *exponent > INT32_MAX) return std::nullopt;
    scale += is_downward ? *exponent : -*exponent;
  }
  if (!text.empty()) return std::nullopt;

  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty())
    return Decimal{0, static_cast<int>(std::clamp<int64_t>(scale, 0, kMaxDecimalDigits))};
  const auto is_too_long = [&] { return std::max(std::ssize(digits), scale) > kMaxDecimalDigits; };
  for (; is_too_long() && scale > 0 && digits.ends_with('0'); --scale) digits.pop_back();
  if (is_too_long() || std::ssize(digits) - scale > kMaxDecimalDigits) return std::nullopt;
  Int128 units = 0;
  for (const char digit : digits) units = units * 10 + (digit - '0');
  if (scale < 0) units *= PowerOfTen(static_cast<int>(-std::exchange(scale, 0)));
  return Decimal{is_negative ? -units : units, static_cast<int>(scale)};
}

void AppendDecimal(Decimal number, std::string& out) {
  if (number.units < 0) out += '-';
  out += fmt::format("{:0{}}", Magnitude(number.units), number.scale + 1);
  if (number.scale > 0) out.insert(out.size() - number.scale, 1, '.');
}

std::optional<Decimal> Rescale(Decimal number, int scale) {
  if (scale > kMaxDecimalDigits) return std::nullopt;
  Int128 units = 0;
  if (scale >= number.scale) {
    if (__builtin_mul_overflow(number.units, PowerOfTen(scale - number.scale), &units))
      return std::nullopt;
    return IfItFits(units, scale);
  }
  if (number.scale - scale > kMaxDecimalDigits) return Decimal{};
  const Int128 unit = PowerOfTen(number.scale - scale);
  units = number.units / unit;
  if (Magnitude(number.units % unit) >= unit / 2) units += number.units < 0 ? -1 : 1;
  if (scale >= 0) return Decimal{units, scale};
  return Multiply({units}, {PowerOfTen(-scale)});
}

Decimal Normalize(Decimal number) {
  for (; number.scale > 0 && number.units % 10 == 0; --number.scale) number.units /= 10;
  return number;
}

Decimal Floor(Decimal number) { return {DecimalParts::Of(number).whole}; }

std::optional<Decimal> Add(Decimal a, Decimal b) {
  const int scale = std::max(a.scale, b.scale);
  const std::optional<Decimal> left = Rescale(a, scale);
  const std::optional<Decimal> right = Rescale(b, scale);
  Int128 sum = 0;
  if (!left || !right || __builtin_add_overflow(left->units, right->units, &sum))
    return std::nullopt;
  return IfItFits(sum, scale);
}

std::optional<Decimal> Multiply(Decimal a, Decimal b) {
  Int128 product = 0;
  if (__builtin_mul_overflow(a.units, b.units, &product)) return std::nullopt;
  return IfItFits(product, a.scale + b.scale);
}

DecimalParts DecimalParts::Of(Decimal number) {
  const Int128 unit = PowerOfTen(number.scale);
  DecimalParts parts{number.units / unit, number.units % unit};
  if (parts.fraction < 0) parts = {parts.whole - 1, parts.fraction + unit};
  parts.fraction *= PowerOfTen(kMaxDecimalDigits - number.scale);
  return parts;
}

Decimal DecimalParts::Join() const {
  const Decimal rest = Normalize({fraction, kMaxDecimalDigits});
  return {whole * PowerOfTen(rest.scale) + rest.units, rest.scale};
}

}  // namespace colonnade
