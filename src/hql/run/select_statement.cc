#include "colonnade/stages/filtering.h"
#include "colonnade/stages/group_counter.h"
#include "exec/guard.h"
#include "exec/listenable.h"
#include "exec/writer_count.h"
#include "hql/formats/cell_file.h"
#include "hql/run/execution.h"
#include "hql/run/scan_of_select.h"

namespace colonnade::hql {
namespace {

// Keeps the query listed, with its rows so far, until the cells are closed.
BatchIteratorPtr<CellView> Listed(Stream<CellView> cells, std::shared_ptr<RunningQuery> query) {
  auto counted = stages::Filter(std::move(cells).Release(),
                                [listed = query.get(), row_number = stages::GroupCounter(&CellView::row),
                                 rows = int64_t{0}](const CellView& cell) mutable {
                                  if (row_number(cell) != rows) {
                                    ++rows;
                                    listed->AddRows(1);
                                  }
                                  return true;
                                });
  const std::stop_token stop = query->stop();
  return stages::Guard(
      stages::OnClose(std::move(counted), [query = std::move(query)](const auto& /*outcome*/) {}),
      stop);
}

Result CountRows(Table& table, const ScanSpec& scan, const RunningQuery& query) {
  if (!scan.cell_intervals.empty() || !scan.predicates.empty() || !scan.value_regexp.empty() ||
      scan.start_time || scan.end_time) {
    throw Error(Code::kHqlParseError, "COUNT(*) tests only ROW and ROW REGEXP");
  }
  return Lines({std::to_string(table.CountRows(scan, {.stop = query.stop()}))});
}

}  // namespace

Result Run(const Select& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.OpenTable(statement.table);
  const ScanSpec scan = ScanOf(statement, *table);
  const std::shared_ptr<RunningQuery> query = run.Track();
  if (statement.counts_rows) return CountRows(*table, scan, *query);

  CellFormat format = statement.format;
  format.nanoseconds |= run.session.nanosecond_timestamps;
  BatchIteratorPtr<CellView> cells = Listed(table->Scan(scan, {.stop = query->stop()}), query);
  if (!statement.file) return {.cells = Stream(std::move(cells)), .format = format};

  CellFile file(ResolveFile(*statement.file, run.session.files), format, "#");
  ProgressMeter meter(run.options);
  const auto write = [&](const CellView& cell) {
    file.Write(cell);
    meter.Add(cell);
    return true;
  };
  Stream(stages::WriteAll(std::move(cells), write, [&] { file.Close(); })).Next();
  return {.written = meter.progress};
}

}  // namespace colonnade::hql
