#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade {

// A decimal number of any length, compared exactly. It views the text that it was parsed from.
// Its value is 0.d1d2d3... * 10^exponent(), where neither the first digit nor the last is 0.
class Number {
 public:
  // Reads [+-]digits[.digits][e[+-]digits], where the "e" may be a capital, and one side of the
  // point may lack its digits. The exponent has at most 18 significant digits. Returns nullopt for
  // any other text.
  static std::optional<Number> Parse(std::string_view text);

  bool negative() const { return negative_; }
  int64_t exponent() const { return exponent_; }
  // Zero has no digits.
  size_t digit_count() const { return head_.size() + tail_.size(); }
  int digit(size_t at) const {
    return (at < head_.size() ? head_[at] : tail_[at - head_.size()]) - '0';
  }

  // Returns bytes, never empty, that compare as the numbers do (docs/format.md).
  std::string Encode() const;

  std::strong_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return (*this <=> other) == 0; }

 private:
  int sign() const { return digit_count() == 0 ? 0 : (negative_ ? -1 : 1); }

  bool negative_ = false;
  int64_t exponent_ = 0;
  // The digits before and after the text's point.
  std::string_view head_;
  std::string_view tail_;
};

}  // namespace colonnade
