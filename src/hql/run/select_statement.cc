#include <fmt/core.h>

#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/filtering.h"
#include "exec/on_close.h"
#include "exec/stoppable.h"
#include "exec/write_all.h"
#include "formats/cells/cell_writer.h"
#include "formats/cells/load_format.h"
#include "formats/result_file.h"
#include "hql/run/execution.h"
#include "hql/run/query_of_select.h"
#include "hql/run/scan_of_select.h"
#include "hypertable/scans.h"
#include "io/data_file.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// Keeps the query listed, with its rows so far, until the stream is closed. `row_number` is told
// of each item, and returns the number of its row.
template <class Item, class RowNumber>
Stream<Item> Listed(Stream<Item> items, std::shared_ptr<RunningQuery> query, RowNumber row_number) {
  auto counted = stages::Filter(
      std::move(items).Release(),
      [listed = query.get(), row_number, rows = int64_t{0}](const Item& item) mutable {
        if (row_number(item) != rows) {
          ++rows;
          listed->AddRows(1);
        }
        return true;
      });
  const std::stop_token stop = query->stop();
  return Stream(stages::Stoppable(
      stages::OnClose(std::move(counted), [query = std::move(query)](const auto& /*outcome*/) {}),
      stop));
}

Stream<CellView> Listed(Stream<CellView> cells, std::shared_ptr<RunningQuery> query) {
  return Listed(std::move(cells), std::move(query), stages::GroupCounter(&CellView::row));
}

Stream<ResultLine> Listed(Stream<ResultLine> lines, std::shared_ptr<RunningQuery> query) {
  return Listed(std::move(lines), std::move(query),
                [count = int64_t{0}](const ResultLine& /*line*/) mutable { return ++count; });
}

template <class Item>
void DropItems(std::optional<Stream<Item>>& items) {
  if (items)
    items = Stream(
        stages::Filter(std::move(*items).Release(), [](const Item& /*item*/) { return false; }));
}

// Opens the table that the statement scans. For an index table, also fills in its columns.
std::shared_ptr<Table> OpenScanned(Select& statement, const Execution& run) {
  const std::string path = run.TablePath(statement.table.name);
  if (!hypertable::IsIndexTable(path)) return run.database.OpenTable(path);
  hypertable::IndexTable index = hypertable::OpenIndexTable(run.database, path);
  if (!statement.list.empty()) throw Error(Code::kUnknownFamily, "an index table is read with '*'");
  for (std::string& family : index.families)
    statement.list.push_back({.column = {std::move(family)}});
  return index.table;
}

Result StartScan(Select statement, const Execution& run) {
  const std::shared_ptr<Table> table = OpenScanned(statement, run);
  const ScanSpec scan = hypertable::LowerScan(ScanOf(statement, *table), *table);
  const std::shared_ptr<RunningQuery> query = run.Track();
  return {.cells = Listed(table->Scan(scan, {.stop = query->stop()}), query)};
}

Result StartQuery(const BoundQuery& bound, const Execution& run) {
  const std::shared_ptr<RunningQuery> query = run.Track();
  Result result{.headings = bound.headings};
  const auto listed = [&]<class Item>(Selection<Item> selection) {
    result.summary = selection.summary();
    return Listed(Stream<Item>(std::move(selection)), query);
  };
  if (bound.query.fields.empty()) {
    result.cells = listed(bound.table->Select(bound.query, {.stop = query->stop()}));
  } else {
    result.records = listed(bound.table->SelectLines(bound.query, {.stop = query->stop()}));
  }
  return result;
}

Result Explain(const BoundQuery& bound, bool analyzes, const Execution& run) {
  std::vector<std::string> plan = bound.table->Explain(bound.query, {.stop = run.options.stop});
  if (analyzes) {
    Result result = StartQuery(bound, run);
    while (result.cells ? result.cells->Next() != nullptr : result.records->Next() != nullptr) {
      // Only the work that the read does is reported, so its results are dropped.
    }
    const ReadCounters& work = result.summary->counters;
    plan.push_back(fmt::format("seeks={} entries={} rows_fetched={}", work.seeks, work.entries,
                               work.rows_fetched));
  }
  return Lines(std::move(plan));
}

Progress WriteCells(Result& result, const std::filesystem::path& path, const Execution& run) {
  io::OutputFile file(path);
  formats::CellWriter writer(file, result.format, "#", formats::CellWriter::Content::kScan);
  ProgressMeter meter(run.options);
  const auto write = [&](const CellView& cell) {
    writer.Write(cell);
    meter.Add(cell);
    return true;
  };
  const auto finish = [&] {
    writer.Flush();
    file.Close();
  };
  Stream(stages::WriteAll(std::move(*result.cells).Release(), write, finish)).Next();
  return meter.progress;
}

// Each field counts as a cell. Leaves a warning in `result` if a load would drop some values.
Progress WriteRecords(Result& result, const std::filesystem::path& path, const Execution& run) {
  io::OutputFile file(path);
  ResultLine header;
  for (const Heading& heading : *result.headings) header.fields.emplace_back(heading.name);
  std::string text = "#";
  result.format.Append(header, text);
  file.Write(text);
  ProgressMeter meter(run.options);
  int64_t like_null = 0;
  for (const ResultLine& line : *result.records) {
    text.clear();
    result.format.Append(line, text);
    file.Write(text);
    for (const auto& field : line.fields) {
      formats::CheckUnescaped(result.format, field.value_or(""));
      meter.Add({.value = field.value_or("")});
      // An escaped backslash keeps \N apart from the null.
      if (field && formats::LoadFormat::IsNull(*field) &&
          !(result.format.escape && *field == "\\N")) {
        ++like_null;
      }
    }
  }
  file.Close();
  if (like_null != 0) {
    result.warning = fmt::format(
        "{} of the values are empty or NULL, which LOAD DATA takes for missing; DUMP TABLE keeps "
        "them",
        like_null);
  }
  return meter.progress;
}

}  // namespace

Result Run(const Select& statement, const Execution& run) {
  if (statement.explain != Select::Explain::kNo) {
    return Explain(QueryOf(statement, run), statement.explain == Select::Explain::kAnalyze, run);
  }
  CellFormat format = statement.format;
  format.markers = statement.scan.return_deletes;
  format.nanoseconds |= run.session.nanosecond_timestamps;
  format.dialect = run.session.dialect;
  // A file may be loaded in another time zone.
  format.utc_offsets = statement.file && format.dialect == Dialect::kSql;
  if (statement.file || format.is_dump) formats::CheckSeparator(format);

  // Otherwise a file has the format of LOAD DATA.
  std::optional<formats::OutputFormat> file_format;
  if (statement.file && format.dialect == Dialect::kSql && !format.is_dump &&
      format.separator == '\t')
    file_format = formats::FormatOfFile(*statement.file);

  const bool prefers_rows = (run.session.select_rows || file_format) &&
                            statement.says != Select::Says::kCells &&
                            !hypertable::IsIndexTable(statement.table.name);
  Result result = IsScan(statement) && !prefers_rows ? StartScan(statement, run)
                                                     : StartQuery(QueryOf(statement, run), run);
  result.format = format;
  if (statement.wants_no_rows) {
    DropItems(result.cells);
    DropItems(result.records);
    result.summary = nullptr;
  }
  if (!statement.file) return result;
  const std::filesystem::path path = io::ResolveFile(*statement.file, run.session.files);
  const Progress written = file_format
                               ? formats::WriteResultFile(result, path, {.format = *file_format})
                           : result.cells ? WriteCells(result, path, run)
                                          : WriteRecords(result, path, run);
  return {.summary = result.summary, .written = written, .warning = result.warning};
}

}  // namespace colonnade::hql
