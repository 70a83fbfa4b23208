#include "hql/run/output.h"

#include <fmt/core.h>

#include <cassert>

#include "colonnade/stages/filtering.h"
#include "exec/write_all.h"
#include "formats/cells/cell_writer.h"
#include "formats/cells/load_format.h"
#include "formats/result_file.h"
#include "formats/text_rows.h"
#include "io/data_file.h"

namespace colonnade::hql {
namespace {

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
Progress WriteRows(Result& result, const std::filesystem::path& path, const Execution& run) {
  io::OutputFile file(path);
  ResultLine header;
  for (const ResultColumn& column : result.rows->columns) header.fields.emplace_back(column.name);
  std::string text = "#";
  result.format.Append(header, text);
  file.Write(text);
  ProgressMeter meter(run.options);
  int64_t like_null = 0;
  formats::TextRows rows(*result.rows);
  while (const ResultLine* const line = rows.Next()) {
    text.clear();
    result.format.Append(*line, text);
    file.Write(text);
    for (const auto& field : line->fields) {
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

Output::Output(const CellFormat& asked, const std::optional<std::string>& file,
               const Execution& run)
    : run_(run), format_(asked) {
  format_.nanoseconds |= run.session.nanosecond_timestamps;
  format_.dialect = run.session.dialect;
  if (file || format_.is_dump) formats::CheckSeparator(format_);
  if (!file) return;
  if (format_.dialect == Dialect::kSql) {
    format_.utc_offsets = true;  // The file may be loaded in another time zone.
    if (!format_.is_dump && format_.separator == '\t') file_format_ = formats::FormatOfFile(*file);
  }
  path_ = io::ResolveFile(*file, run.session.files);
}

Result Output::Deliver(Result result) const {
  assert(result.rows || result.cells);
  result.format = format_;
  const bool shows_rows = path_ ? file_format_.has_value() : run_.session.select_rows;
  if (result.headings && !shows_rows) {
    result.cells =
        Stream(stages::Filter(std::move(*result.cells).Release(),
                              [](const CellView& cell) { return !cell.family.empty(); }));
  }
  if (!path_) return result;
  const Progress written = file_format_
                               ? formats::WriteResultFile(result, *path_, {.format = *file_format_})
                           : result.cells ? WriteCells(result, *path_, run_)
                                          : WriteRows(result, *path_, run_);
  return {.summary = result.summary, .written = written, .warning = result.warning};
}

}  // namespace colonnade::hql
