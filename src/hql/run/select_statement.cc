#include "colonnade/stages/filtering.h"
#include "colonnade/stages/group_counter.h"
#include "exec/guard.h"
#include "exec/listenable.h"
#include "exec/writer_count.h"
#include "hql/formats/cell_file.h"
#include "hql/run/execution.h"
#include "hql/run/scan_of_select.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// Keeps the query listed, with its rows so far, until the cells are closed.
BatchIteratorPtr<CellView> Listed(Stream<CellView> cells, std::shared_ptr<RunningQuery> query) {
  auto counted =
      stages::Filter(std::move(cells).Release(),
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

// Hypertable shows the indexes of "t" as the tables "^t" (values) and "^^t" (qualifiers), and
// scripts dump them. Here those names stand for the cells of "t" that the indexes cover.
std::shared_ptr<Table> OpenIndexTable(const std::string& path, Database& database,
                                      std::vector<ColumnSelector>& columns) {
  std::string_view name = BaseName(path);
  const bool of_qualifiers = ConsumePrefix(name, "^^");
  if (!of_qualifiers) name.remove_prefix(1);
  std::shared_ptr<Table> table = database.OpenTable(JoinPath(ParentPath(path), name));
  if (!columns.empty()) throw Error(Code::kUnknownFamily, "an index table is read with '*'");
  for (const Family& family : table->GetSchema().families) {
    if (of_qualifiers ? family.qualifier_index : family.value_index)
      columns.push_back({family.name});
  }
  if (columns.empty()) throw Error(Code::kTableNotFound, Quoted(path) + " names no index");
  return table;
}

}  // namespace

Result Run(Select statement, const Execution& run) {
  const std::string path = run.TablePath(statement.table);
  const std::shared_ptr<Table> table =
      BaseName(path).starts_with('^') ? OpenIndexTable(path, run.database, statement.scan.columns)
                                      : run.database.OpenTable(path);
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
