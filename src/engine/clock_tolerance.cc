#include "engine/clock_tolerance.h"

#include <fmt/core.h>

namespace colonnade {

std::string ClockTolerance::Warning(Timestamp drawn, Timestamp now) const {
  constexpr Timestamp kSecond = 1'000'000'000;
  if (!IsExceeded(drawn, now)) return {};
  return fmt::format(
      "the clock is {} s behind a timestamp that the database has given. Rows that were written "
      "then stay dated ahead, and all others follow the clock",
      drawn / kSecond - now / kSecond);
}

}  // namespace colonnade
