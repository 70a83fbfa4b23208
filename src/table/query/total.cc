#include "table/query/total.h"

#include <fmt/core.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "colonnade/error.h"
#include "model/number.h"
#include "model/text.h"

namespace colonnade {

// The value is `units_` * 10^`exponent_`.
class Total::Sum {
 public:
  void Add(const Number& number) {
    Integer units = 0;
    for (size_t at = 0; at < number.digit_count(); ++at) units = units * 10 + number.digit(at);
    const int64_t exponent = number.exponent() - static_cast<int64_t>(number.digit_count());
    if (exponent < exponent_) units_ *= PowerOfTen(std::exchange(exponent_, exponent) - exponent);
    if (exponent > exponent_) units *= PowerOfTen(exponent - exponent_);
    units_ += number.negative() ? -units : units;
  }

  std::string Text() const {
    std::string digits = abs(units_).str();
    if (const size_t decimals = -exponent_; decimals != 0) {
      if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
      digits.insert(digits.size() - decimals, 1, '.');
      digits.erase(digits.find_last_not_of('0') + 1);
      if (digits.ends_with('.')) digits.pop_back();
    }
    return units_ < 0 ? "-" + digits : digits;
  }

 private:
  using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                boost::multiprecision::et_off>;

  static Integer PowerOfTen(int64_t exponent) {
    return pow(Integer(10), static_cast<unsigned>(exponent));
  }

  Integer units_ = 0;
  int64_t exponent_ = 0;  // Never above 0.
};

Total::Total(Term::Kind kind) : kind_(kind) {}
Total::Total(Total&& other) noexcept = default;
Total::~Total() = default;

void Total::Add(Field value) {
  using enum Term::Kind;
  if (kind_ == kCountRows || kind_ == kCount) {
    count_ += kind_ == kCountRows || value ? 1 : 0;
    return;
  }
  const std::optional<Number> number = value ? Number::Parse(*value) : std::nullopt;
  if (!number) return;
  if (kind_ == kMin || kind_ == kMax) {
    // Of equal numbers, such as 1 and 1.0, the least text is kept.
    const auto order =
        count_++ == 0 ? std::strong_ordering::equal : *number <=> *Number::Parse(extreme_);
    if (count_ == 1 || (order == 0 ? *value < extreme_ : (order < 0) == (kind_ == kMin))) {
      extreme_ = *value;
    }
    return;
  }
  if (number->exponent() > kMaxSummedDigits ||
      static_cast<int64_t>(number->digit_count()) - number->exponent() > kMaxSummedDigits) {
    throw Error(
        Code::kLimitExceeded,
        fmt::format("{} cannot be added exactly: it has over {} digits on a side of its point",
                    Quoted(*value), kMaxSummedDigits));
  }
  if (count_++ == 0) sum_ = std::make_unique<Sum>();
  sum_->Add(*number);
}

std::optional<std::string> Total::Result() const {
  using enum Term::Kind;
  if (kind_ == kCountRows || kind_ == kCount) return std::to_string(count_);
  if (count_ == 0) return std::nullopt;
  if (kind_ == kMin || kind_ == kMax) return extreme_;
  if (kind_ == kSum) return sum_->Text();
  const std::string text = sum_->Text();
  long double sum = 0;  // Its range holds any sum of numbers with kMaxSummedDigits.
  std::from_chars(text.data(), text.data() + text.size(), sum);
  const long double average = sum / count_;
  const auto rounded = static_cast<double>(average);
  return std::isfinite(rounded) ? fmt::format("{}", rounded) : fmt::format("{:.17g}", average);
}

}  // namespace colonnade
