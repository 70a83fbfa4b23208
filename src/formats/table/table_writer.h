#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "formats/row_writer.h"
#include "io/sink.h"

namespace colonnade::formats {

// Returns a writer of a table with aligned columns, for people to read. To fit a `width`, it cuts
// long values and then leaves out the last columns. The sink must outlive the writer.
std::unique_ptr<RowWriter> NewTableWriter(io::Sink& sink, const ExpectedColumns& expected,
                                          std::optional<size_t> width);

}  // namespace colonnade::formats
