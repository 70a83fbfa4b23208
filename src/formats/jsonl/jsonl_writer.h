#pragma once

#include <memory>

#include "formats/row_writer.h"
#include "io/sink.h"

namespace colonnade::formats {

// Returns a writer of a JSON object for each row, each on a line. With `ascii_only`, all other
// characters are escaped. A name or a value that is not UTF-8 is kBadValue. The sink must outlive
// the writer.
std::unique_ptr<RowWriter> NewJsonLinesWriter(io::Sink& sink, bool ascii_only);

}  // namespace colonnade::formats
