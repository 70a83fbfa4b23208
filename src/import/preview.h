#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "colonnade/import.h"

namespace colonnade::import {

// What an import would make of a file.
struct Preview {
  struct Column {
    std::string name = {};
    // That of the table if it exists, and else the inferred one. It is untyped for a table of
    // families, and for a column that the table lacks.
    DataType type = {};
    // Its values in the first records, as the file has them.
    std::vector<std::optional<std::string>> values = {};
  };

  std::vector<Column> columns = {};
  int64_t records = 0;
  bool table_exists = false;
  bool is_of_families = false;
};

// Reads the whole file once, and writes nothing. It ignores the options `types` and `text`, and
// throws as Import() does for a file that is malformed or ambiguous.
Preview PreviewImport(Database& database, const ImportOptions& options, size_t sample_records);

}  // namespace colonnade::import
