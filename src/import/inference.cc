#include "import/inference.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "model/calendar.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::import {
namespace {

// Removes the digits from the start of `text`, and returns them.
std::string_view ConsumeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Returns the digits without the zeros at either end.
std::string_view Significant(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

// Whether the nearest DOUBLE to `digits` * 10^`exponent` prints with the same digits.
bool IsDouble(std::string_view digits, int64_t exponent) {
  const std::string text = fmt::format("{}e{}", digits, exponent);
  double number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc())
    return false;
  char printed[32];
  std::string shortest(
      printed,
      std::to_chars(printed, std::end(printed), number, std::chars_format::scientific).ptr);
  shortest.resize(shortest.find('e'));
  std::erase(shortest, '.');
  return Significant(shortest) == Significant(digits);
}

}  // namespace

bool IsNullWord(std::string_view value) {
  return value.empty() || value == "NA" || value == "NaN" || value == "NULL" || value == "\\N";
}

void TypeInference::Add(const formats::RecordReader::Field& field, bool allows_decimal_comma) {
  const std::string_view value = field.value;
  unsigned traits = 0;
  if (!field.is_string && !Has(kText)) {
    if (IsNullWord(value)) return;
    traits = AddNumber(value, allows_decimal_comma);
    if (EqualsIgnoringCase(value, "true") || EqualsIgnoringCase(value, "false")) traits = kBoolean;
    if (const std::optional<IsoTime> time = traits == 0 ? ParseIsoTime(value) : std::nullopt)
      traits = time->has_offset ? kInstant : time->has_clock ? kTimestamp : kDate;
  }
  if (traits == 0) traits = IsUtf8(value) ? kText : kBytes;
  traits_ |= traits;
}

unsigned TypeInference::AddNumber(std::string_view text, bool allows_decimal_comma) {
  const std::string_view value = text;
  if (!ConsumePrefix(text, "-")) ConsumePrefix(text, "+");
  if (text == "Infinity") {
    whole_digits_ = std::max<int64_t>(whole_digits_, kMaxDecimalDigits + 1);
    return kNumber | kExponent;
  }
  const std::string_view whole = ConsumeDigits(text);
  unsigned traits = kNumber;
  if (ConsumePrefix(text, ".")) {
    traits |= kDecimalPoint;
  } else if (allows_decimal_comma && ConsumePrefix(text, ",")) {
    traits |= kDecimalComma;
  }
  const std::string_view fraction = ConsumeDigits(text);
  if ((whole.empty() && fraction.empty()) || (whole.size() > 1 && whole.front() == '0')) return 0;
  if ((traits & kDecimalPoint) != 0 && fraction.size() != 3) traits |= kPlainPoint;
  int exponent = 0;
  if (ConsumePrefix(text, "e") || ConsumePrefix(text, "E")) {
    const bool is_negative = ConsumePrefix(text, "-");
    if (!is_negative) ConsumePrefix(text, "+");
    const std::string_view digits = ConsumeDigits(text);
    if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return 0;
    if (is_negative) exponent = -exponent;
    traits |= kExponent;
  }
  if (!text.empty()) return 0;

  int64_t integer = 0;
  if (traits == kNumber && std::from_chars(value.begin(), value.end(), integer).ec != std::errc())
    traits |= kNoInteger;
  whole_digits_ = std::max(whole_digits_, std::ssize(whole) + exponent);
  scale_ = std::max(scale_, std::ssize(fraction) - exponent);
  constexpr size_t kDoubleDigits = std::numeric_limits<double>::digits10;
  if (exponent == 0 && whole.size() + fraction.size() <= kDoubleDigits) return traits;
  const std::string digits = std::string(whole).append(fraction);
  if (Significant(digits).size() > kDoubleDigits) traits |= kManyDigits;
  return IsDouble(digits, exponent - std::ssize(fraction)) ? traits : traits | kNoDouble;
}

void TypeInference::SuspectThousands() {
  if (Has(kDecimalPoint) && !Has(kPlainPoint)) traits_ |= kDecimalComma;
}

DataType TypeInference::type() const {
  if (Has(kBytes)) return {TypeKind::kBytes};
  switch (traits_ & (kNumber | (kNumber - 1))) {
    case kNumber:
      return NumberType();
    case kBoolean:
      return {TypeKind::kBoolean};
    case kDate:
      return {TypeKind::kDate};
    case kTimestamp:
    case kTimestamp | kDate:
      return {TypeKind::kTimestamp};
    case kInstant:
      return {TypeKind::kTimestampTz};
    default:
      return {TypeKind::kText};
  }
}

DataType TypeInference::NumberType() const {
  // Beside commas, a point may set thousands apart.
  if (Has(kDecimalPoint) && Has(kDecimalComma)) return {TypeKind::kText};
  if (!Has(kDecimalPoint | kDecimalComma | kExponent))
    return {Has(kNoInteger) ? TypeKind::kText : TypeKind::kInteger};
  if (Has(kManyDigits) && whole_digits_ + scale_ <= kMaxDecimalDigits)
    return {TypeKind::kDecimal, kMaxDecimalDigits, static_cast<uint8_t>(scale_)};
  return {Has(kNoDouble) ? TypeKind::kText : TypeKind::kDouble};
}

bool Survey::has_qualifiers() const {
  return std::ranges::any_of(
      names, [](const std::string& name) { return name.find(':') != std::string::npos; });
}

Survey SurveyColumns(Source& source) {
  Survey survey;
  survey.names = source.ForEach([&](const formats::RecordReader& records) {
    ++survey.records;
    survey.columns.resize(records.columns().size());
    for (const formats::RecordReader::Field& field : records.fields()) {
      if (std::ranges::count(source.options().nulls, field.value) == 0)
        survey.columns[field.column].Add(field, records.allows_decimal_commas());
    }
  });
  survey.columns.resize(survey.names.size());
  if (std::ranges::any_of(survey.columns, &TypeInference::has_decimal_commas)) {
    for (TypeInference& column : survey.columns) column.SuspectThousands();
  }
  return survey;
}

}  // namespace colonnade::import
