#include "query/untyped_totals.h"

#include <fmt/core.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>
#include <utility>

#include "colonnade/error.h"
#include "model/decimal.h"
#include "model/number.h"
#include "model/text.h"

namespace colonnade::query {

// The value is `units_` * 10^`exponent_`.
class UntypedSum::Wide {
 public:
  void Add(const Number& number) {
    Integer units = 0;
    for (size_t at = 0; at < number.digit_count(); ++at) units = units * 10 + number.digit(at);
    const int64_t exponent = number.exponent() - static_cast<int64_t>(number.digit_count());
    if (exponent < exponent_) units_ *= TenTo(std::exchange(exponent_, exponent) - exponent);
    if (exponent > exponent_) units *= TenTo(exponent - exponent_);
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

  static Integer TenTo(int64_t exponent) {
    return pow(Integer(10), static_cast<unsigned>(exponent));
  }

  Integer units_ = 0;
  int64_t exponent_ = 0;  // Never above 0.
};

UntypedSum::UntypedSum() = default;
UntypedSum::~UntypedSum() = default;

bool UntypedSum::Add(std::string_view text) {
  const std::optional<Number> number = Number::Parse(text);
  if (!number) return false;
  const std::optional<Decimal> term = ParseDecimal(text);
  if (const std::optional<Decimal> sum = term ? colonnade::Add(narrow_, *term) : std::nullopt) {
    narrow_ = *sum;
    return true;
  }
  if (number->exponent() > kMaxDigits ||
      static_cast<int64_t>(number->digit_count()) - number->exponent() > kMaxDigits) {
    throw Error(
        Code::kLimitExceeded,
        fmt::format("{} cannot be added exactly: it has over {} digits on a side of its point",
                    Quoted(text), kMaxDigits));
  }
  if (!wide_) wide_ = std::make_unique<Wide>();
  wide_->Add(*number);
  return true;
}

std::string UntypedSum::Text() const {
  std::string text;
  AppendDecimal(Normalize(narrow_), text);
  if (!wide_) return text;
  Wide sum = *wide_;
  sum.Add(*Number::Parse(text));
  return sum.Text();
}

std::string UntypedSum::Mean(int64_t count) const {
  const std::string text = Text();
  long double sum = 0;  // Its range holds any sum of numbers with kMaxDigits.
  std::from_chars(text.data(), text.data() + text.size(), sum);
  const long double mean = sum / count;
  const auto rounded = static_cast<double>(mean);
  return std::isfinite(rounded) ? fmt::format("{}", rounded) : fmt::format("{:.17g}", mean);
}

void UntypedExtreme::Add(std::string_view text, bool wants_least) {
  const bool is_first = std::exchange(is_empty_, false);
  if (is_first || (text < by_bytes_) == wants_least) by_bytes_ = text;
  const std::optional<Number> number = has_other_text_ ? std::nullopt : Number::Parse(text);
  has_other_text_ = !number;
  if (has_other_text_) return;
  const auto order =
      is_first ? std::strong_ordering::equal : *number <=> *Number::Parse(by_number_);
  // Of equal numbers, such as 1 and 1.0, the least text is kept.
  if (is_first || (order == 0 ? text < by_number_ : (order < 0) == wants_least)) by_number_ = text;
}

}  // namespace colonnade::query
