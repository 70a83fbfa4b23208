#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "colonnade/hql.h"
#include "formats/row_writer.h"
#include "io/sink.h"

namespace colonnade::formats {

// The formats in which a result can be written (docs/shell.md).
enum class OutputFormat : uint8_t {
  kTsv,    // A cell or a row on each line, as the statement's hql::CellFormat has it.
  kTable,  // Aligned columns, for people to read.
  kCsv,    // A header, and a row on each line.
  kJsonl,  // A JSON object on each line.
};

// How WriteResult() writes.
struct OutputOptions {
  OutputFormat format = OutputFormat::kTsv;
  // Whether CSV keeps a spreadsheet from running a value as a formula.
  bool guards_formulas = true;
  // Whether JSON escapes every character that is not ASCII.
  bool ascii_only = false;
  // How wide a table may be, in a terminal's columns. Without it, nothing is cut.
  std::optional<size_t> width = {};
  // Is called once, after the first item has been read and before anything is written.
  std::function<void()> on_start = {};
};

// What WriteResult() has done.
struct WrittenResult {
  // The cells or rows that were read, and their bytes.
  hql::Progress read = {};
  // A note for the user that is not part of the output, such as "(3 rows)". It may be empty.
  std::string note = {};
};

// Reads a result to its end, and writes it to the sink. If the query fails before its first item,
// nothing is written. REQUIRES: the result has `rows` or `cells`.
WrittenResult WriteResult(hql::Result& result, io::Sink& sink, const OutputOptions& options);

// Makes the writer of a result's rows, once its first item has been read.
using RowWriterFactory = std::function<std::unique_ptr<RowWriter>(const ExpectedColumns&)>;

// Reads a result to its end, and gives a writer of the caller's own the rows that CSV would have.
// REQUIRES: the result has `rows` or `cells`.
WrittenResult WriteResult(hql::Result& result, const RowWriterFactory& new_writer);

// Returns the type of a column that a RowWriter is given for the result.
DataType TypeOf(const OutputColumn& column, const hql::Result& result);

}  // namespace colonnade::formats
