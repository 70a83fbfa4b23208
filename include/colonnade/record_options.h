#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace colonnade::formats {

// The formats of the files that an import reads.
enum class RecordFormat : uint8_t {
  kCsv,        // Fields with any delimiter, and so TSV too.
  kJsonLines,  // A JSON object on each line.
};

// Which file an import reads, and how. The flags of `colonnade import` set these (docs/import.md),
// and errors name those flags.
struct RecordOptions {
  // The file, which may be gzipped.
  std::string path = {};
  // Without it, the file's first lines show the format.
  std::optional<RecordFormat> format = {};
  // A name that iconv knows, or "binary".
  std::string encoding = "UTF-8";
  // Whether names are normalised even in a file that the shell has printed.
  bool normalizes_all_names = false;

  // The character between the fields of CSV. Without it, the first records show it.
  std::optional<char> delimiter = {};
  // The line that names the columns of CSV. Without it, the first records show it.
  std::optional<int64_t> header_line = {};
  // The names of the columns, for CSV without a header or in place of its own.
  std::vector<std::string> columns = {};
  // The character that makes a quote or a delimiter of CSV plain text.
  std::optional<char> escape = {};
  // Whether quotes enclose fields of CSV. If not, they are plain text.
  bool quotes = true;
  // Whether a field of CSV keeps the apostrophe that guards a formula.
  bool raw = false;
  // Whether the spaces around a field of CSV belong to its value.
  bool keep_spaces = false;
  // Whether a record of CSV may lack its last fields.
  bool short_rows = false;
};

// Returns whether the path leads to a regular file that starts and ends as Parquet does. The
// library cannot decode one, so its caller has to (import::DecodedRecords).
bool IsParquetFile(const std::string& path);

}  // namespace colonnade::formats

#pragma GCC visibility pop
