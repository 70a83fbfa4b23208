#include "formats/result_writer.h"

#include <cassert>
#include <memory>
#include <utility>

#include "formats/cells/cell_writer.h"
#include "formats/cells/load_format.h"
#include "formats/csv/csv_writer.h"
#include "formats/jsonl/jsonl_writer.h"
#include "formats/pivot.h"
#include "formats/table/table_writer.h"
#include "formats/text_rows.h"
#include "model/types.h"

namespace colonnade::formats {
namespace {

std::unique_ptr<RowWriter> NewRowWriter(io::Sink& sink, const ExpectedColumns& expected,
                                        const OutputOptions& options) {
  if (options.format == OutputFormat::kTable) return NewTableWriter(sink, expected, options.width);
  if (options.format == OutputFormat::kJsonl) return NewJsonLinesWriter(sink, options.ascii_only);
  assert(options.format == OutputFormat::kCsv);
  return NewCsvWriter(sink, expected, options.guards_formulas);
}

bool IsShownAsNumber(DataType type) {
  return IsNumeric(type.kind) || type.kind == TypeKind::kUntypedNumber ||
         type.kind == TypeKind::kBoolean;
}

size_t BytesOf(const CellView& cell) { return cell.bytes(); }

size_t BytesOf(const ResultLine& record) {
  size_t bytes = 0;
  for (const Field& field : record.fields) bytes += field.value_or("").size();
  return bytes;
}

// Calls `start` once the first item is there, so that a query that fails at once writes no header,
// and then `use` with each item. Returns how much it has read.
template <class Items, class Start, class Use>
hql::Progress ReadItems(Items& items, const Start& start, Use use) {
  hql::Progress read;
  const auto* item = items.Next();
  start();
  for (; item != nullptr; item = items.Next()) {
    ++read.cells;
    read.cell_bytes += static_cast<int64_t>(BytesOf(*item));
    use(*item);
  }
  return read;
}

template <class Items>
WrittenResult WriteTsv(Items& items, const hql::CellFormat& format, io::Sink& sink,
                       const std::function<void()>& on_start) {
  // A dump that goes to no file has no header, unless LOAD DATA would misread it without one.
  bool may_need_header = format.is_dump && format.dialect == hql::Dialect::kSql;
  std::string line;
  return {ReadItems(items, on_start, [&](const auto& item) {
    line.clear();
    format.Append(item, line);
    if (std::exchange(may_need_header, false) && LoadFormat::NeedsHeader(line))
      sink.Write("#" + CellHeader(format));
    sink.Write(line);
  })};
}

// Turns each shape of result into rows of named fields.
class ResultWriter {
 public:
  ResultWriter(hql::Result& result, const RowWriterFactory& new_writer)
      : result_(result), new_writer_(new_writer) {}

  WrittenResult Write() && {
    if (result_.rows) {
      WriteRows();
    } else if (result_.headings) {
      WritePivotedCells();
    } else {
      WriteCells();
    }
    return {read_, rows_->Finish()};
  }

 private:
  // Starts `rows_` with the columns, and calls `use` with each item.
  template <class Items, class Use>
  void ForEach(Items& items, const ExpectedColumns& expected, Use use) {
    read_ = ReadItems(items, [&] { rows_ = new_writer_(expected); }, use);
  }

  void WriteRows() {
    TextRows rows(*result_.rows);
    ExpectedColumns expected;
    for (const auto& [name, type] : result_.rows->columns) {
      expected.columns.push_back({expected.columns.size(), name, IsShownAsNumber(type)});
    }
    ForEach(rows, expected, [&](const ResultLine& record) {
      for (const OutputColumn& column : expected.columns) {
        rows_->Put(column, record.fields[column.rank]);
      }
      rows_->EndRow();
    });
  }

  // Writes a row for each cell.
  void WriteCells() {
    const hql::CellFormat& asked = result_.format;
    ExpectedColumns expected;
    for (const auto& [name, is_shown] :
         {std::pair("revision", asked.revisions), std::pair("timestamp", asked.timestamps),
          std::pair("row", true), std::pair("column", true), std::pair("value", !asked.keys_only),
          std::pair("deletes", asked.markers)}) {
      if (is_shown) expected.columns.push_back({expected.columns.size(), name});
    }
    ForEach(*result_.cells, expected, [&](const CellView& cell) {
      auto column = expected.columns.begin();
      if (asked.revisions) rows_->Put(*column++, asked.TimeText(cell.revision));
      if (asked.timestamps) rows_->Put(*column++, asked.TimeText(cell.timestamp));
      rows_->Put(*column++, cell.row);
      rows_->Put(*column++, ColumnName(cell.family, cell.qualifier));
      if (!asked.keys_only) rows_->Put(*column++, cell.value);
      constexpr std::string_view kScopes[] = {"row", "family", "column", "version"};
      if (asked.markers) {
        rows_->Put(*column, cell.kind == CellKind::kInsert
                                ? Field()
                                : kScopes[static_cast<size_t>(cell.kind)]);
      }
      rows_->EndRow();
    });
  }

  // Writes a row for each row key, with the current value of each of its columns. The key has the
  // rank 0, so a heading's rank is one more than its position.
  void WritePivotedCells() {
    const std::vector<hql::Heading>& headings = *result_.headings;
    const OutputColumn key_column = {0, std::string(kRowColumn)};
    ExpectedColumns expected{{key_column}};
    for (size_t at = 0; at < headings.size(); ++at) {
      const auto& [family, qualifier] = headings[at].columns;
      expected.is_complete &= qualifier.kind == Pattern::Kind::kExact;
      if (!AlwaysHasColumn(headings[at])) continue;
      expected.columns.push_back(
          {at + 1, ColumnName(family, qualifier.text), IsShownAsNumber(headings[at].type)});
    }
    const HeadingIndex index(headings);
    std::string row;
    std::string last_column;
    ForEach(*result_.cells, expected, [&](const CellView& cell) {
      if (cell.row != row) {
        if (!row.empty()) rows_->EndRow();
        row = cell.row;
        rows_->Put(key_column, row);
        last_column.clear();
      }
      const std::string column = ColumnName(cell.family, cell.qualifier);
      if (std::exchange(last_column, column) == column) return;  // This is an older version.
      if (const std::optional<size_t> at = index.Find(cell.family, cell.qualifier)) {
        rows_->Put({*at + 1, column, IsShownAsNumber(headings[*at].type)}, cell.value);
      }
    });
    if (!row.empty()) rows_->EndRow();
  }

  hql::Result& result_;
  const RowWriterFactory& new_writer_;
  std::unique_ptr<RowWriter> rows_;
  hql::Progress read_;
};

}  // namespace

WrittenResult WriteResult(hql::Result& result, io::Sink& sink, const OutputOptions& options) {
  assert(result.rows || result.cells);
  const auto start = [&options] {
    if (options.on_start) options.on_start();
  };
  if (options.format != OutputFormat::kTsv) {
    return WriteResult(result, [&](const ExpectedColumns& expected) {
      start();
      return NewRowWriter(sink, expected, options);
    });
  }
  if (!result.rows) return WriteTsv(*result.cells, result.format, sink, start);
  TextRows rows(*result.rows);
  return WriteTsv(rows, result.format, sink, start);
}

WrittenResult WriteResult(hql::Result& result, const RowWriterFactory& new_writer) {
  assert(result.rows || result.cells);
  return ResultWriter(result, new_writer).Write();
}

DataType TypeOf(const OutputColumn& column, const hql::Result& result) {
  if (result.rows) return result.rows->columns[column.rank].type;
  return result.headings && column.rank != 0 ? (*result.headings)[column.rank - 1].type
                                             : DataType();
}

}  // namespace colonnade::formats
