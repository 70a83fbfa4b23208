#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/cell_batch.h"
#include "colonnade/stream.h"

namespace colonnade {

// For GoogleTest's messages: every field.
void PrintTo(const CellView& cell, std::ostream* out);
void PrintTo(const Cell& cell, std::ostream* out);

namespace test {

std::vector<Cell> Collect(Stream<CellView> cells);

// Returns the row "r" with more columns than a delete erases in one commit. Their qualifiers are
// "0" to "9999", and each has the value "x".
CellBatch WideRow(std::string_view family);

// Writes each byte that is not a visible ASCII character, and the backslash, as \xNN.
std::string Escaped(std::string_view bytes);

enum class Detail : uint8_t { kValues, kTimestamps, kRevisions };  // Each adds to the one before.

// Returns cells as one line that a test can spell out, with a space between them:
//
//   kValues      row/family=value row/family:qualifier=value row!row row/family:qualifier!column
//   kTimestamps  row/family@7=value row/family@7!family row/family:qualifier@7!version
//   kRevisions   row/family@7#9=value
std::string Show(const CellView& cell, Detail detail = Detail::kValues);
std::string Show(const std::vector<Cell>& cells, Detail detail = Detail::kValues);

// Returns the row of each run of cells, with a space between them.
std::string ShowRows(const std::vector<Cell>& cells);

}  // namespace test
}  // namespace colonnade
