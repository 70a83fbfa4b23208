#pragma once

#include <memory>

#include "formats/row_writer.h"
#include "io/sink.h"

namespace colonnade::formats {

// Returns a writer of CSV as RFC 4180 has it, but with LF after each line. With `guards_formulas`,
// a spreadsheet takes no field for a formula. Unless `expected` is complete, the rows wait in a
// temporary file until Finish() knows the header. The sink must outlive the writer.
std::unique_ptr<RowWriter> NewCsvWriter(io::Sink& sink, const ExpectedColumns& expected,
                                        bool guards_formulas);

}  // namespace colonnade::formats
