#include "formats/time_text.h"

#include <absl/strings/str_cat.h>
#include <absl/time/time.h>
#include <re2/re2.h>

#include "model/text.h"

namespace colonnade::formats {
namespace {

constexpr size_t kFractionDigits = 9;
constexpr const char* kOffsetForm = R"((Z|[+-](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)?)";

// The groups of both forms, as they were matched. Those that were left out are empty.
struct TimeParts {
  std::string year, month, day, hour, minute, second, fraction, nanoseconds, offset;

  bool Match(std::string_view text, const re2::RE2& form) {
    return re2::RE2::FullMatch({text.data(), text.size()}, form, &year, &month, &day, &hour,
                               &minute, &second, &fraction, &nanoseconds, &offset);
  }
};

int NumberOf(const std::string& digits) { return digits.empty() ? 0 : std::stoi(digits); }

absl::TimeZone ZoneOf(std::string offset) {
  if (offset.empty()) return absl::LocalTimeZone();
  if (offset == "Z") return absl::UTCTimeZone();
  offset += ":00";  // The seconds, unless it has them.
  const int seconds = NumberOf(offset.substr(1, 2)) * 3600 + NumberOf(offset.substr(4, 2)) * 60 +
                      NumberOf(offset.substr(7, 2));
  return absl::FixedTimeZone(offset.front() == '-' ? -seconds : seconds);
}

ParsedTime ToTimestamp(TimeParts parts, hql::Dialect dialect) {
  const int month = NumberOf(parts.month);
  const int day = NumberOf(parts.day);
  const int hour = NumberOf(parts.hour);
  const int minute = NumberOf(parts.minute);
  const int second = NumberOf(parts.second);
  if (month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 59 ||
      parts.nanoseconds.size() > kFractionDigits) {
    return {};
  }
  const absl::CivilSecond civil(NumberOf(parts.year), month, day, hour, minute, second);
  const absl::TimeZone zone = ZoneOf(parts.offset);
  if (dialect == hql::Dialect::kSql) {
    if (civil.day() != day) return {.problem = "is past the end of its month"};
    // A date alone is the start of its day, whatever the clocks do at midnight.
    const auto kind = parts.hour.empty() ? absl::TimeZone::TimeInfo::UNIQUE : zone.At(civil).kind;
    if (kind == absl::TimeZone::TimeInfo::SKIPPED) {
      return {.problem =
                  "does not occur in the local zone, whose clocks are put forward then: add its "
                  "offset from UTC, such as +01:00 or Z"};
    }
    if (kind == absl::TimeZone::TimeInfo::REPEATED) {
      return {.problem =
                  "occurs twice in the local zone, whose clocks are put back then: add its offset "
                  "from UTC, such as +01:00 or Z"};
    }
  }
  parts.fraction.resize(kFractionDigits, '0');
  const Timestamp time =
      absl::ToUnixNanos(absl::FromCivil(civil, zone) +
                        absl::Nanoseconds(NumberOf(parts.fraction) + NumberOf(parts.nanoseconds)));
  // The conversion saturates.
  if (time <= kAutoTimestamp || time == INT64_MAX) return {};
  return {time};
}

}  // namespace

ParsedTime ParseTimeLiteral(std::string_view text, hql::Dialect dialect) {
  static const re2::RE2 form(
      absl::StrCat(R"(0*(\d{1,4})-0*(\d\d?)-0*(\d\d?))"
                   R"((?: +0*(\d\d?):0*(\d\d?)(?::0*(\d\d?)(?:\.(\d+)|:0*(\d{1,9}))?)?)",
                   kOffsetForm, ")?"));
  TimeParts parts;
  if (!parts.Match(text, form)) return {};
  if (dialect == hql::Dialect::kHypertable && !parts.offset.empty()) return {};
  return ToTimestamp(parts, dialect);
}

ParsedTime ParseTimeField(std::string_view text, hql::Dialect dialect) {
  static const re2::RE2 form(absl::StrCat(
      R"((\d{4})-(\d\d)-(\d\d)[ T](\d\d):(\d\d):(\d\d)(?:\.(\d+)|:(\d+))?)", kOffsetForm));
  if (const std::optional<Timestamp> time = ParseInteger(text)) return {time};
  TimeParts parts;
  if (!parts.Match(text, form)) return {};
  // Hypertable ignores them here, and its scripts depend on that.
  if (dialect == hql::Dialect::kHypertable) parts.nanoseconds.clear();
  return ToTimestamp(parts, dialect);
}

std::string FormatTime(Timestamp time) {
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%E9S", absl::FromUnixNanos(time),
                          absl::LocalTimeZone());
}

std::string FormatTimeWithOffset(Timestamp time) {
  const absl::Time instant = absl::FromUnixNanos(time);
  const absl::TimeZone zone = absl::LocalTimeZone();
  // Before zones were standardised, an offset could have seconds.
  return FormatTime(time) +
         absl::FormatTime(zone.At(instant).offset % 60 == 0 ? "%Ez" : "%E*z", instant, zone);
}

bool IsRepeatedTime(Timestamp time) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  return zone.At(zone.At(absl::FromUnixNanos(time)).cs).kind == absl::TimeZone::TimeInfo::REPEATED;
}

}  // namespace colonnade::formats
