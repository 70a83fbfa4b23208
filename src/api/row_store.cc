#include "api/row_store.h"

#include <fmt/core.h>

#include "colonnade/error.h"

namespace colonnade {

Error TooLargeForOneTransaction(const RowStore::Limits& limits) {
  const std::string rows = limits.rows == SIZE_MAX ? "" : fmt::format("{} rows or ", limits.rows);
  return {
      Code::kLimitExceeded,
      fmt::format("the statement changes more than one transaction holds, which is {}{} MiB here, "
                  "and has changed nothing: end it with IN BATCHES to commit as it goes",
                  rows, limits.bytes >> 20)};
}

}  // namespace colonnade
