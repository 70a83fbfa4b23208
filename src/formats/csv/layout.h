#pragma once

#include <cstdint>
#include <vector>

#include "colonnade/record_options.h"

namespace colonnade::formats {

// How a file of delimited fields is laid out.
struct CsvLayout {
  // The character between fields, or kNoDelimiter if the file has one column.
  char delimiter = ',';
  // The line of the header or, in a file without one, of the first record.
  int64_t first_line = 1;
  // The lines above `first_line` that were found to be titles.
  std::vector<int64_t> titles = {};
};

// Finds, from a file's first records, what the options leave open. A line is taken for a title or
// for the header only on evidence. Where it might be a record, this throws kBadLoadFile with the
// flag that settles the doubt.
CsvLayout FindCsvLayout(const RecordOptions& options);

}  // namespace colonnade::formats
