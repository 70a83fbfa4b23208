#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/schema.h"

namespace colonnade {

// What a value written to a counter means.
struct CounterChange {
  bool is_set = false;
  int64_t amount = 0;
};

// "5", "+5" and "-5" add, "=5" sets. Returns nullopt for a value that is no such number.
std::optional<CounterChange> ParseCounterChange(std::string_view value);

// Throws kBadKey unless the mutation can be applied, or kLimitExceeded if it is too large.
// `family` is the one that it names, or null if the table has none such.
void CheckMutation(const CellView& cell, const Family* family);

// Throws kBadKey for a key that Hypertable's methods and HQL cannot carry: a NUL in the row or
// the qualifier, or a row that starts with FF FF. The library itself takes any bytes.
void CheckHypertableKey(const CellView& cell);

// Passes the cells to `write`. If one has such a key, passes those before it, and then throws.
template <class Write>
void WriteHypertableCells(std::span<const CellView> cells, Write write) {
  size_t good = 0;
  try {
    for (; good < cells.size(); ++good) CheckHypertableKey(cells[good]);
  } catch (...) {
    write(cells.first(good));
    throw;
  }
  write(cells);
}

}  // namespace colonnade
