#pragma once

#include <memory>

#include "formats/record_reader.h"

namespace colonnade::formats {

// Returns whether the first lines of a file show that it is JSON Lines.
bool LooksLikeJsonLines(const RecordOptions& options);

// Opens a file with a JSON object on each line. Each member is a column. A number keeps its
// spelling, and the value of an array or an object is its JSON.
std::unique_ptr<RecordReader> NewJsonLinesReader(const RecordOptions& options);

}  // namespace colonnade::formats
