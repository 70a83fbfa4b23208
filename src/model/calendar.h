#pragma once

#include <absl/time/civil_time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/rows.h"

// SQL's dates and times: days or microseconds since 1970, in the years 1 to 9999 of the Gregorian
// calendar. None depends on the process's time zone.
namespace colonnade {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

// A time as a calendar and a clock show it.
struct CivilTime {
  static CivilTime Of(int64_t micros);
  int64_t Micros() const;

  absl::CivilSecond second = {};
  int64_t microsecond = 0;
};

// Whether a time is within the years 1 to 9999.
bool IsInCalendar(Int128 micros);
// Returns the day on which a time falls.
int64_t DayOf(int64_t micros);

// What ISO 8601 text says.
struct IsoTime {
  int64_t micros = 0;  // In UTC, if it has an offset.
  bool has_clock = false;
  bool has_offset = false;
};

// Reads YYYY-MM-DD[(T| )HH:MM[:SS[.fraction]][Z|+HH[[:]MM]]]. Returns nullopt for another text, a
// time that does not exist, and one that is finer than a microsecond.
std::optional<IsoTime> ParseIsoTime(std::string_view text);

// Appends YYYY-MM-DD.
void AppendDate(int64_t days, std::string& out);
// Appends YYYY-MM-DD HH:MM:SS, and any fraction without the zeros at its end.
void AppendTimestamp(int64_t micros, std::string& out);

// Reads pairs of a whole number and a unit, such as "1 year -2 days".
std::optional<Interval> ParseInterval(std::string_view text);
// Appends a text such as "1 month 2 days 03:04:05".
void AppendInterval(Interval span, std::string& out);
// Returns the length by which intervals are compared, in which a month has 30 days.
inline Int128 LengthOf(Interval span) {
  return Int128{span.months} * 30 * kMicrosPerDay + span.microseconds;
}

// Adds the months, staying within the month that they lead to, and then the rest. Returns nullopt
// if that leaves the calendar.
std::optional<int64_t> AddInterval(int64_t micros, Interval span);

}  // namespace colonnade
