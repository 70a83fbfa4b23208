#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "colonnade/hql.h"

// Times as text. They are in the local time zone, unless they end in an offset: "Z" or "+01:00".
namespace colonnade::formats {

// The outcome of reading a time.
struct ParsedTime {
  // Absent if the text has another form, if a Timestamp cannot hold the date, or if there is a
  // `problem`.
  std::optional<Timestamp> time = {};
  // Why a text of the right form names no instant, or two: "is past the end of its month". In
  // Hypertable's dialect there is none, since such a time is moved to one nearby.
  std::string_view problem = {};
};

// Reads a time of a statement: YYYY-MM-DD[ HH:MM[:SS[.fraction|:nanoseconds]][offset]]. Leading
// zeros are optional.
ParsedTime ParseTimeLiteral(std::string_view text, hql::Dialect dialect);

// Reads a time of a loaded file: integer nanoseconds, or YYYY-MM-DD HH:MM:SS[.fraction][offset].
ParsedTime ParseTimeField(std::string_view text, hql::Dialect dialect);

// What an error says that a time in a statement should be.
inline constexpr std::string_view kFormOfTime =
    "a time from 1678 to 2261 in quotes, as YYYY-MM-DD [HH:MM[:SS[.fraction]]]";

// Returns the time in the local zone, as YYYY-MM-DD HH:MM:SS.nnnnnnnnn.
std::string FormatTime(Timestamp time);

// Returns FormatTime() with the local zone's offset at that time after it, such as "+01:00".
std::string FormatTimeWithOffset(Timestamp time);

// Returns whether local clocks show the same date and time at another instant, because they are
// put back.
bool IsRepeatedTime(Timestamp time);

}  // namespace colonnade::formats
