#include "api/row_store.h"

#include <fmt/core.h>

#include "colonnade/error.h"

namespace colonnade {

DataType StoredColumn::type() const {
  switch (kind) {
    case Kind::kValue:
      return cell.type;
    case Kind::kWriteTime:
      return {TypeKind::kTimestampTz};
    case Kind::kAnyMatch:
      return {TypeKind::kBoolean};
    case Kind::kRowKey:
    case Kind::kFetchHint:
      break;
  }
  return {};
}

Error TooLargeForOneTransaction(const RowStore::Limits& limits) {
  const std::string rows = limits.rows == SIZE_MAX ? "" : fmt::format("{} rows or ", limits.rows);
  return {
      Code::kLimitExceeded,
      fmt::format("the statement changes more than one transaction holds, which is {}{} MiB here, "
                  "and has changed nothing: end it with IN BATCHES to commit as it goes",
                  rows, limits.bytes >> 20)};
}

}  // namespace colonnade
