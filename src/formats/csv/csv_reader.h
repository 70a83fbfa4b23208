#pragma once

#include <memory>

#include "formats/record_reader.h"

namespace colonnade::formats {

// Opens a file of delimited fields, finds its delimiter and reads its header. `on_note`, which may
// be empty, is told of each line that is skipped as a title above the header.
std::unique_ptr<RecordReader> NewCsvReader(const RecordOptions& options,
                                           const NoteHandler& on_note);

}  // namespace colonnade::formats
