#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "colonnade/cell.h"

// Times as text, in the local time zone. A parser returns nullopt for a text of another form, and
// for a date that a Timestamp cannot hold.
namespace colonnade::hql {

// In a statement: YYYY-MM-DD[ HH:MM[:SS[.fraction|:nanoseconds]]]. Leading zeros are optional.
std::optional<Timestamp> ParseTimeLiteral(std::string_view text);

// In a loaded file: integer nanoseconds, or YYYY-MM-DD HH:MM:SS[.fraction].
std::optional<Timestamp> ParseTimeField(std::string_view text);

// YYYY-MM-DD HH:MM:SS.nnnnnnnnn
std::string FormatTime(Timestamp time);

}  // namespace colonnade::hql
