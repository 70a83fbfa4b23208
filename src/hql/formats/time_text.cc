#include "hql/formats/time_text.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include "model/text.h"

namespace colonnade::hql {
namespace {

// The groups of both forms, as they were matched. Those that were left out are empty.
struct TimeParts {
  std::string year, month, day, hour, minute, second, fraction, nanoseconds;

  bool Match(std::string_view text, const re2::RE2& form) {
    return re2::RE2::FullMatch(text, form, &year, &month, &day, &hour, &minute, &second, &fraction,
                               &nanoseconds);
  }
};

int NumberOf(const std::string& digits) { return digits.empty() ? 0 : std::stoi(digits); }

std::optional<Timestamp> ToTimestamp(TimeParts parts) {
  constexpr size_t kFractionDigits = 9;
  const int month = NumberOf(parts.month);
  const int day = NumberOf(parts.day);
  const int hour = NumberOf(parts.hour);
  const int minute = NumberOf(parts.minute);
  const int second = NumberOf(parts.second);
  if (month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  parts.fraction.resize(kFractionDigits, '0');
  const absl::CivilSecond civil(NumberOf(parts.year), month, day, hour, minute, second);
  const Timestamp time =
      absl::ToUnixNanos(absl::FromCivil(civil, absl::LocalTimeZone()) +
                        absl::Nanoseconds(NumberOf(parts.fraction) + NumberOf(parts.nanoseconds)));
  // The conversion saturates.
  if (time <= kAutoTimestamp || time == INT64_MAX) return std::nullopt;
  return time;
}

}  // namespace

std::optional<Timestamp> ParseTimeLiteral(std::string_view text) {
  static const re2::RE2 form(
      R"(0*(\d{1,4})-0*(\d\d?)-0*(\d\d?))"
      R"((?: +0*(\d\d?):0*(\d\d?)(?::0*(\d\d?)(?:\.(\d+)|:0*(\d{1,9}))?)?)?)");
  TimeParts parts;
  return parts.Match(text, form) ? ToTimestamp(parts) : std::nullopt;
}

std::optional<Timestamp> ParseTimeField(std::string_view text) {
  static const re2::RE2 form(R"((\d{4})-(\d\d)-(\d\d)[ T](\d\d):(\d\d):(\d\d)(?:\.(\d+)|:(\d+))?)");
  if (const std::optional<Timestamp> time = ParseInteger(text)) return time;
  TimeParts parts;
  if (!parts.Match(text, form)) return std::nullopt;
  parts.nanoseconds.clear();  // Hypertable ignores them here, and scripts depend on it.
  return ToTimestamp(parts);
}

std::string FormatTime(Timestamp time) {
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E9S", absl::FromUnixNanos(time),
                          absl::LocalTimeZone());
}

}  // namespace colonnade::hql
