#include "model/number.h"

#include <algorithm>

#include "model/ordered_bytes.h"

#include "model/number_text.h"
#include "model/text.h"

namespace colonnade {
namespace {

constexpr size_t kMaxExponentDigits = 18;

// The first byte of an encoding. These are stored, and never change.
constexpr char kNegative = 'M';
constexpr char kZero = 'N';
constexpr char kPositive = 'P';

// An exponent of at most this size takes one byte; any other takes a marker and eight more.
constexpr int64_t kSmallExponent = 100;
constexpr int kExponentBias = 128;
constexpr char kBelowSmall = static_cast<char>(kExponentBias - kSmallExponent - 1);
constexpr char kAboveSmall = static_cast<char>(kExponentBias + kSmallExponent + 1);
// Keeps pairs of digits clear of the bytes that a part has to escape.
constexpr int kPairBias = 3;
constexpr char kEndOfDigits = 2;

// Returns how many there were.
size_t RemoveLeadingZeros(std::string_view& digits) {
  const size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
  digits.remove_prefix(zeros);
  return zeros;
}

void RemoveTrailingZeros(std::string_view& digits) {
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
}

std::optional<int64_t> ConsumeExponent(std::string_view& text) {
  const bool negative = ConsumeSign(text);
  std::string_view digits = ConsumeDigits(text);
  if (digits.empty()) return std::nullopt;
  RemoveLeadingZeros(digits);
  if (digits.size() > kMaxExponentDigits) return std::nullopt;
  int64_t exponent = 0;
  for (const char digit : digits) exponent = exponent * 10 + (digit - '0');
  return negative ? -exponent : exponent;
}

}  // namespace

std::optional<Number> Number::Parse(std::string_view text) {
  Number number;
  number.negative_ = ConsumeSign(text);
  number.head_ = ConsumeDigits(text);
  if (ConsumePrefix(text, ".")) number.tail_ = ConsumeDigits(text);
  if (number.digit_count() == 0) return std::nullopt;
  const std::optional<int64_t> written =
      ConsumePrefix(text, "e") || ConsumePrefix(text, "E") ? ConsumeExponent(text) : 0;
  if (!written || !text.empty()) return std::nullopt;

  RemoveLeadingZeros(number.head_);
  number.exponent_ = *written + static_cast<int64_t>(number.head_.size());
  if (number.head_.empty()) {
    number.exponent_ -= static_cast<int64_t>(RemoveLeadingZeros(number.tail_));
  }
  RemoveTrailingZeros(number.tail_);
  if (number.tail_.empty()) RemoveTrailingZeros(number.head_);
  return number.digit_count() == 0 ? Number() : number;
}

std::string Number::Encode() const {
  if (sign() == 0) return {kZero};
  std::string bytes = {negative_ ? kNegative : kPositive};
  if (exponent_ >= -kSmallExponent && exponent_ <= kSmallExponent) {
    bytes += static_cast<char>(kExponentBias + exponent_);
  } else {
    bytes += exponent_ < 0 ? kBelowSmall : kAboveSmall;
    AppendInt64(bytes, exponent_);
  }
  for (size_t at = 0; at < digit_count(); at += 2) {
    const int second = at + 1 < digit_count() ? digit(at + 1) : 0;
    bytes += static_cast<char>(kPairBias + digit(at) * 10 + second);
  }
  if (negative_) {
    // Without an end, -0.12 would be a prefix of -0.1234, and so come before it.
    bytes += kEndOfDigits;
    for (size_t at = 1; at < bytes.size(); ++at) bytes[at] = static_cast<char>(~bytes[at]);
  }
  return bytes;
}

std::strong_ordering Number::operator<=>(const Number& other) const {
  if (sign() != other.sign()) return sign() <=> other.sign();
  const Number& a = negative_ ? other : *this;
  const Number& b = negative_ ? *this : other;
  if (a.exponent_ != b.exponent_) return a.exponent_ <=> b.exponent_;
  for (size_t at = 0; at < std::min(a.digit_count(), b.digit_count()); ++at) {
    if (a.digit(at) != b.digit(at)) return a.digit(at) <=> b.digit(at);
  }
  return a.digit_count() <=> b.digit_count();
}

}  // namespace colonnade
