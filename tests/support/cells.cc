#include "support/cells.h"

#include <fmt/core.h>

#include <ostream>

namespace colonnade {

void PrintTo(const CellView& cell, std::ostream* out) {
  *out << test::Show(cell, test::Detail::kRevisions);
}

void PrintTo(const Cell& cell, std::ostream* out) { PrintTo(cell.view(), out); }

namespace test {
namespace {

std::string ShowEffect(const CellView& cell) {
  switch (cell.kind) {
    case CellKind::kDeleteRow:
      return "!row";
    case CellKind::kDeleteFamily:
      return "!family";
    case CellKind::kDeleteColumn:
      return "!column";
    case CellKind::kDeleteVersion:
      return "!version";
    case CellKind::kEraseVersions:
      return "!versions from ";
    case CellKind::kAggregate:
    case CellKind::kInsert:
      break;
  }
  return "=";
}

}  // namespace

std::vector<Cell> Collect(Stream<CellView> cells) {
  std::vector<Cell> copies;
  for (const CellView& cell : cells) copies.push_back(Cell::CopyOf(cell));
  return copies;
}

CellBatch WideRow(std::string_view family) {
  CellBatch cells;
  for (int column = 0; column < 10'000; ++column) {
    cells.push_back({"r", family, std::to_string(column), "x"});
  }
  return cells;
}

std::string Escaped(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte > ' ' && byte <= '~' && byte != '\\') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
  }
  return text;
}

std::string Show(const CellView& cell, Detail detail) {
  std::string text = Escaped(cell.row);
  if (!cell.family.empty()) text += "/" + Escaped(cell.family);
  if (!cell.qualifier.empty()) text += ":" + Escaped(cell.qualifier);
  if (detail >= Detail::kTimestamps) {
    text += cell.timestamp == kAutoTimestamp ? "@auto" : fmt::format("@{}", cell.timestamp);
  }
  if (detail >= Detail::kRevisions) text += fmt::format("#{}", cell.revision);
  return text + ShowEffect(cell) + Escaped(cell.value);
}

std::string Show(const std::vector<Cell>& cells, Detail detail) {
  std::string text;
  for (const Cell& cell : cells) text += (text.empty() ? "" : " ") + Show(cell.view(), detail);
  return text;
}

std::string ShowRows(const std::vector<Cell>& cells) {
  std::string text;
  std::string_view last;
  for (const Cell& cell : cells) {
    if (cell.row != last) text += (text.empty() ? "" : " ") + Escaped(cell.row);
    last = cell.row;
  }
  return text;
}

}  // namespace test
}  // namespace colonnade
