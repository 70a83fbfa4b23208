#include "hql/run/execution.h"

#include "colonnade/stages/rows.h"
#include "model/path.h"

namespace colonnade::hql {

std::string Execution::TablePath(std::string_view name) const {
  return JoinPath(session.current_namespace, name);
}

std::shared_ptr<Table> Execution::OpenTable(std::string_view name) const {
  return database.OpenTable(TablePath(name));
}

std::shared_ptr<RunningQuery> Execution::Track() const {
  return std::make_shared<RunningQuery>(database, text, options.stop);
}

void ProgressMeter::Add(const CellView& cell) {
  constexpr int64_t kCellsPerReport = 1024;
  progress.cell_bytes += static_cast<int64_t>(cell.bytes());
  if (++progress.cells % kCellsPerReport == 0 && report_) report_(progress);
}

Result Lines(std::vector<std::string> lines) {
  return {.lines = Stream(stages::FromRows(std::move(lines)))};
}

void Report::Add(std::string line, std::initializer_list<Datum> row) {
  rows_.Add(row);
  lines_.push_back(std::move(line));
}

Result Report::Finish() && {
  Result result = Lines(std::move(lines_));
  result.rows = std::move(rows_).Finish();
  return result;
}

}  // namespace colonnade::hql
