#pragma once

#include <cstdint>
#include <vector>

#include "import/import.h"
#include "import/text_input.h"

namespace colonnade::import {

// How a delimited file is laid out.
struct Layout {
  char delimiter = ',';
  // The line of the header or, in a file without one, of the first record.
  int64_t first_line = 1;
  // The lines above it that were found to be titles.
  std::vector<int64_t> titles = {};
};

// Finds, from a file's first records, what the options leave open. A line is taken for a title or
// for the header only on evidence. Where it might be a record, this throws kBadLoadFile with the
// flag that settles the doubt.
Layout FindLayout(const FileOptions& options);

// Reads up to that line. What is skipped need not even be well quoted.
void SkipTo(int64_t line, TextInput& input);

}  // namespace colonnade::import
