#include "colonnade/table.h"

#include "api/result_budget.h"
#include "colonnade/error.h"

namespace colonnade {
namespace {

ScanSpec FirstVersionsOf(std::string_view row) {
  // In an interval, an empty row would stand for the whole table.
  if (row.empty()) throw Error(Code::kBadKey, "a row key cannot be empty");
  ScanSpec spec{.versions = 1};
  spec.row_intervals.push_back(RowInterval::Single(std::string(row)));
  return spec;
}

}  // namespace

std::vector<Cell> Table::GetRow(std::string_view row, const ReadOptions& options) {
  ResultBudget budget("a RowCursor");
  std::vector<Cell> cells;
  for (const CellView& cell : Scan(FirstVersionsOf(row), options)) {
    budget.Add(cell);
    cells.push_back(Cell::CopyOf(cell));
  }
  return cells;
}

std::optional<std::string> Table::Get(std::string_view row, std::string_view family,
                                      std::string_view qualifier, const ReadOptions& options) {
  ScanSpec spec = FirstVersionsOf(row);
  spec.columns.push_back({std::string(family), Pattern::Exact(std::string(qualifier))});
  Stream<CellView> cells = Scan(spec, options);
  const CellView* const cell = cells.Next();
  if (cell == nullptr) return std::nullopt;
  return std::string(cell->value);
}

}  // namespace colonnade
