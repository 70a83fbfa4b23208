#include "model/mutation_rules.h"

#include <fmt/core.h>

#include "colonnade/error.h"
#include "model/ordered_bytes.h"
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

void CheckAggregate(const CellView& cell, const Family& family) {
  if (family.aggregate == Aggregate::kNone) {
    if (cell.kind == CellKind::kInsert) return;
    Refuse(cell, fmt::format("the family {} has no AGGREGATE", Quoted(cell.family)));
  }
  if (DecodeBigEndian(cell.value)) return;
  Refuse(cell, fmt::format("the aggregate {} takes a number in 8 bytes, not {}",
                           Quoted(cell.family), Quoted(cell.value)));
}

}  // namespace

std::optional<CounterChange> ParseCounterChange(std::string_view value) {
  const bool is_set = value.starts_with('=');
  if (is_set || value.starts_with('+')) value.remove_prefix(1);
  const std::optional<int64_t> amount = ParseInteger(value);
  if (!amount) return std::nullopt;
  return CounterChange{is_set, *amount};
}

std::string EncodeBigEndian(int64_t number) {
  std::string bytes;
  AppendUint64(bytes, static_cast<uint64_t>(number));
  return bytes;
}

std::optional<int64_t> DecodeBigEndian(std::string_view bytes) {
  if (bytes.size() != sizeof(int64_t)) return std::nullopt;
  return static_cast<int64_t>(ConsumeUint64(bytes));
}

void CheckMutation(const CellView& cell, const Family* family) {
  if (cell.row.empty()) throw Error(Code::kBadKey, "a row key cannot be empty");
  CheckSize(cell, "row key", cell.row.size(), kMaxKeyBytes);
  CheckSize(cell, "qualifier", cell.qualifier.size(), kMaxKeyBytes);
  CheckSize(cell, "value", cell.value.size(), kMaxValueBytes);
  if (cell.kind > CellKind::kAggregate && cell.kind != CellKind::kInsert) {
    Refuse(cell, fmt::format("unknown key flag {}", static_cast<int>(cell.kind)));
  }
  if (cell.kind == CellKind::kDeleteRow) return;
  if (family == nullptr) Refuse(cell, fmt::format("unknown column family {}", Quoted(cell.family)));
  if (cell.kind == CellKind::kDeleteVersion && !NamesTime(cell.timestamp)) {
    Refuse(cell, "deleting one version needs its timestamp");
  }
  if (cell.kind == CellKind::kEraseVersions &&
      !(NamesTime(cell.timestamp) && ParseInteger(cell.value))) {
    Refuse(cell, "erasing versions needs the first timestamp as its value, and the last one");
  }
  if (StoresVersion(cell.kind)) CheckAggregate(cell, *family);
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
