#include "colonnade/stages/filtering.h"
#include "hql/run/live_scan.h"
#include "hql/run/output.h"
#include "hql/run/scan_of_select.h"
#include "hypertable/scans.h"
#include "query/results.h"

namespace colonnade::hql {
namespace {

// Opens the table that the statement scans. For an index table, also fills in its columns.
std::shared_ptr<Table> OpenScanned(Select& statement, const Execution& run) {
  const std::string path = run.TablePath(statement.table);
  if (!hypertable::IsIndexTable(path)) return run.database.OpenTable(path);
  hypertable::IndexTable index = hypertable::OpenIndexTable(run.database, path);
  std::vector<ColumnSelector>& columns = statement.scan.columns;
  if (!columns.empty()) throw Error(Code::kUnknownFamily, "an index table is read with '*'");
  for (std::string& family : index.families) columns.push_back({std::move(family)});
  return index.table;
}

Stream<CellView> StartScan(Select statement, const Execution& run) {
  const std::shared_ptr<Table> table = OpenScanned(statement, run);
  ScanSpec scan = ScanOf(statement, *table);
  if (run.session.dialect == Dialect::kHypertable) {
    scan = hypertable::LowerScan(std::move(scan), *table);
  } else {
    scan.predicates_select_rows = !scan.predicates.empty();  // With an index or without.
  }
  const std::shared_ptr<RunningQuery> query = run.Track();
  Stream<CellView> cells =
      query::Listed(statement.is_live ? ScanLive(table, scan, query->stop())
                                      : table->Scan(scan, {.stop = query->stop()}),
                    query);
  if (!statement.wants_no_rows) return cells;
  return Stream(
      stages::Filter(std::move(cells).Release(), [](const CellView& /*cell*/) { return false; }));
}

}  // namespace

Result Run(const Select& statement, const Execution& run) {
  const Output output(statement.format, statement.file, run);
  return output.Deliver({.cells = StartScan(statement, run)});
}

}  // namespace colonnade::hql
