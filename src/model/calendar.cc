#include "model/calendar.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "model/text.h"

namespace colonnade {
namespace {

constexpr absl::CivilSecond kEpoch(1970);

int64_t FloorDivide(int64_t number, int64_t unit) {
  return number / unit - (number % unit < 0 ? 1 : 0);
}

// Removes exactly `count` digits, and returns their number, or -1 if they are not there.
int ConsumeDigits(std::string_view& text, size_t count) {
  if (text.size() < count) return -1;
  int number = 0;
  for (const char digit : text.substr(0, count)) {
    if (!absl::ascii_isdigit(digit)) return -1;
    number = number * 10 + (digit - '0');
  }
  text.remove_prefix(count);
  return number;
}

// Removes a separator and two digits, and returns their number, or -1 if they are not there.
int ConsumePair(std::string_view& text, std::string_view separator) {
  return ConsumePrefix(text, separator) ? ConsumeDigits(text, 2) : -1;
}

// Removes HH:MM[:SS[.fraction]], and returns its microseconds.
std::optional<int64_t> ConsumeClock(std::string_view& text) {
  const int hour = ConsumeDigits(text, 2);
  const int minute = ConsumePair(text, ":");
  const bool has_seconds = text.starts_with(':');
  const int second = has_seconds ? ConsumePair(text, ":") : 0;
  if (std::min({hour, minute, second}) < 0 || hour > 23 || std::max(minute, second) > 59)
    return std::nullopt;
  int64_t micros = ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
  if (!has_seconds || !ConsumePrefix(text, ".")) return micros;
  const size_t size = text.size();
  for (int64_t unit = kMicrosPerSecond / 10; !text.empty() && absl::ascii_isdigit(text[0]);
       unit /= 10) {
    const int digit = ConsumeDigits(text, 1);
    if (unit == 0 && digit != 0) return std::nullopt;
    micros += digit * unit;
  }
  return text.size() == size ? std::nullopt : std::optional(micros);
}

// Reads Z or +HH[[:]MM], and returns its microseconds east of UTC.
std::optional<int64_t> ParseOffset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC") return 0;
  const bool is_west = ConsumePrefix(text, "-");
  if (!is_west && !ConsumePrefix(text, "+")) return std::nullopt;
  const int hours = ConsumeDigits(text, 2);
  const int minutes = text.empty() ? 0 : ConsumePair(text, text.starts_with(':') ? ":" : "");
  if (!text.empty() || hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (is_west ? -60 : 60) * (hours * 60 + minutes) * kMicrosPerSecond;
}

void AppendClock(int64_t micros, std::string& out) {
  const int64_t seconds = micros / kMicrosPerSecond;
  fmt::format_to(std::back_inserter(out), "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60,
                 seconds % 60);
  if (micros % kMicrosPerSecond == 0) return;
  fmt::format_to(std::back_inserter(out), ".{:06}", micros % kMicrosPerSecond);
  out.erase(out.find_last_not_of('0') + 1);
}

constexpr std::pair<std::string_view, Interval> kUnits[] = {
    {"year", {12, 0}},
    {"month", {1, 0}},
    {"week", {0, 7 * kMicrosPerDay}},
    {"day", {0, kMicrosPerDay}},
    {"hour", {0, 3600 * kMicrosPerSecond}},
    {"minute", {0, 60 * kMicrosPerSecond}},
    {"second", {0, kMicrosPerSecond}},
    {"millisecond", {0, 1000}},
    {"microsecond", {0, 1}},
};

// Adds `count` times `unit` to `total`, and returns false if that overflows.
bool Accumulate(int64_t& total, int64_t count, int64_t unit) {
  return !__builtin_mul_overflow(count, unit, &count) &&
         !__builtin_add_overflow(total, count, &total);
}

}  // namespace

CivilTime CivilTime::Of(int64_t micros) {
  const int64_t seconds = FloorDivide(micros, kMicrosPerSecond);
  return {kEpoch + seconds, micros - seconds * kMicrosPerSecond};
}

int64_t CivilTime::Micros() const { return (second - kEpoch) * kMicrosPerSecond + microsecond; }

bool IsInCalendar(Int128 micros) {
  constexpr int64_t kFirst = (absl::CivilSecond(1) - kEpoch) * kMicrosPerSecond;
  constexpr int64_t kEnd = (absl::CivilSecond(10'000) - kEpoch) * kMicrosPerSecond;
  return micros >= kFirst && micros < kEnd;
}

int64_t DayOf(int64_t micros) { return FloorDivide(micros, kMicrosPerDay); }

std::optional<IsoTime> ParseIsoTime(std::string_view text) {
  const int year = ConsumeDigits(text, 4);
  const int month = ConsumePair(text, "-");
  const int day = ConsumePair(text, "-");
  const absl::CivilDay date(year, month, day);
  if (year < 1 || date.month() != month || date.day() != day) return std::nullopt;
  IsoTime time{CivilTime{date}.Micros()};
  if (text.empty()) return time;

  if (!ConsumePrefix(text, " ") && !ConsumePrefix(text, "T")) return std::nullopt;
  const std::optional<int64_t> clock = ConsumeClock(text);
  time.has_clock = true;
  time.has_offset = !text.empty();
  const std::optional<int64_t> offset = time.has_offset ? ParseOffset(Trimmed(text)) : 0;
  if (!clock || !offset) return std::nullopt;
  time.micros += *clock - *offset;
  return IsInCalendar(time.micros) ? std::optional(time) : std::nullopt;
}

void AppendDate(int64_t days, std::string& out) {
  const absl::CivilDay date = absl::CivilDay(kEpoch) + days;
  fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}", date.year(), date.month(),
                 date.day());
}

void AppendTimestamp(int64_t micros, std::string& out) {
  AppendDate(DayOf(micros), out);
  out += ' ';
  AppendClock(micros - DayOf(micros) * kMicrosPerDay, out);
}

std::optional<Interval> ParseInterval(std::string_view text) {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ', absl::SkipEmpty());
  if (words.empty() || words.size() % 2 != 0) return std::nullopt;
  Interval span;
  for (size_t at = 0; at < words.size(); at += 2) {
    std::string name = absl::AsciiStrToLower(words[at + 1]);
    if (name.ends_with('s')) name.pop_back();
    const auto* const unit =
        std::ranges::find(kUnits, name, &std::pair<std::string_view, Interval>::first);
    const std::optional<int64_t> count = ParseInteger(words[at]);
    if (!count || unit == std::end(kUnits) ||
        !Accumulate(span.months, *count, unit->second.months) ||
        !Accumulate(span.microseconds, *count, unit->second.microseconds)) {
      return std::nullopt;
    }
  }
  return span;
}

void AppendInterval(Interval span, std::string& out) {
  const int64_t days = span.microseconds / kMicrosPerDay;
  const int64_t rest = span.microseconds % kMicrosPerDay;
  const size_t start = out.size();
  for (const auto& [count, unit] : {std::pair(span.months, "month"), std::pair(days, "day")}) {
    if (count != 0) out += fmt::format("{} {}{} ", count, unit, count == 1 ? "" : "s");
  }
  if (rest == 0 && out.size() > start) return out.pop_back();
  if (rest < 0) out += '-';
  AppendClock(std::abs(rest), out);
}

std::optional<int64_t> AddInterval(int64_t micros, Interval span) {
  constexpr int64_t kMonthsInCalendar = 12 * 10'000;
  if (span.months > kMonthsInCalendar || span.months < -kMonthsInCalendar) return std::nullopt;
  const absl::CivilDay date(CivilTime::Of(micros).second);
  const absl::CivilMonth month = absl::CivilMonth(date) + span.months;
  const absl::CivilDay moved =
      std::min(absl::CivilDay(month) + (date.day() - 1), absl::CivilDay(month + 1) - 1);
  const Int128 sum = Int128{micros} + (moved - date) * kMicrosPerDay + span.microseconds;
  return IsInCalendar(sum) ? std::optional(static_cast<int64_t>(sum)) : std::nullopt;
}

}  // namespace colonnade
