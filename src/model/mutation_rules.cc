#include "model/mutation_rules.h"

#include <fmt/core.h>

#include "colonnade/error.h"
#include "model/text.h"
#include "model/types.h"

namespace colonnade {
namespace {

[[noreturn]] void Refuse(const CellView& cell, std::string_view problem,
                         Code code = Code::kBadKey) {
  throw Error(code, fmt::format("{} (row {})", problem, Quoted(cell.row)));
}

void CheckSize(const CellView& cell, std::string_view what, size_t size, size_t limit) {
  if (size <= limit) return;
  Refuse(cell, fmt::format("a {} of {} bytes is past the limit of {}", what, size, limit),
         Code::kLimitExceeded);
}

}  // namespace

std::optional<CounterChange> ParseCounterChange(std::string_view value) {
  const bool is_set = value.starts_with('=');
  if (is_set || value.starts_with('+')) value.remove_prefix(1);
  const std::optional<int64_t> amount = ParseInteger(value);
  if (!amount) return std::nullopt;
  return CounterChange{is_set, *amount};
}

void CheckMutation(const CellView& cell, const Family* family) {
  if (cell.row.empty()) throw Error(Code::kBadKey, "a row key cannot be empty");
  CheckSize(cell, "row key", cell.row.size(), kMaxKeyBytes);
  CheckSize(cell, "qualifier", cell.qualifier.size(), kMaxKeyBytes);
  CheckSize(cell, "value", cell.value.size(), kMaxValueBytes);
  if (cell.kind > CellKind::kDeleteVersion && cell.kind != CellKind::kInsert) {
    Refuse(cell, fmt::format("unknown key flag {}", static_cast<int>(cell.kind)));
  }
  if (cell.kind == CellKind::kDeleteRow) return;
  if (family == nullptr) Refuse(cell, fmt::format("unknown column family {}", Quoted(cell.family)));
  if (cell.kind == CellKind::kDeleteVersion &&
      (cell.timestamp == kAutoTimestamp || cell.timestamp == kCommitTimestamp)) {
    Refuse(cell, "deleting one version needs its timestamp");
  }
  if (cell.kind == CellKind::kInsert && family->options.counter.value_or(false) &&
      !ParseCounterChange(cell.value)) {
    Refuse(cell, fmt::format("the counter {} takes n, +n, -n or =n, where n is a whole decimal "
                             "number that fits in 64 bits, not {}",
                             Quoted(cell.family), Quoted(cell.value)));
  }
}

std::optional<std::string> StoredTextOf(const Family& column, std::string_view text,
                                        std::string_view row) {
  if (column.options.counter.value_or(false)) return std::string(text);
  const std::optional<Datum> value = ParseDatum(column.type, text);
  if (value)
    return value->is_null() ? std::nullopt : std::optional(StoredTextOf({column.type}, *value));
  throw Error(Code::kBadValue,
              fmt::format("{} does not fit the column {}, which is {}, in the row {}", Quoted(text),
                          Quoted(column.name), column.type.Name(), Quoted(row)));
}

}  // namespace colonnade
