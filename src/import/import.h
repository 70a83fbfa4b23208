#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/hql.h"

// `colonnade import`: a file with a record for each row (docs/import.md, which has the flags that
// set these options). Errors name those flags.
namespace colonnade::import {

enum class Format : uint8_t { kDelimited, kJsonLines };
enum class Duplicates : uint8_t { kRefuse, kFirst, kLast };

struct FileOptions {
  std::string path = {};
  std::optional<Format> format = {};  // By default, as the file's first lines show.
  std::string encoding = "UTF-8";
  std::optional<char> delimiter = {};
  std::optional<int64_t> header_line = {};
  std::vector<std::string> columns = {};  // For a file without a header, or in place of its own.
  std::optional<char> escape = {};
  bool quotes = true;
  bool raw = false;  // The apostrophe that guards a formula stays.
  bool keep_spaces = false;
  bool short_rows = false;
  bool normalizes_all_names = false;  // Even those of a file that the shell has printed.
};

struct ImportOptions {
  FileOptions file = {};
  std::string table = {};
  std::vector<std::string> key = {};  // Their values are joined by spaces.
  bool number_rows = false;
  Duplicates duplicates = Duplicates::kRefuse;
  std::string family = {};  // If it is given, the columns are its qualifiers.

  // The first is told of what was decided for the user. For the second, cells are records.
  std::function<void(std::string_view)> on_note = {};
  std::function<void(const hql::Progress&)> on_progress = {};
};

// Reads the file twice, and writes only if all of it is good. Returns the rows as `cells`.
hql::Progress Import(Database& database, const ImportOptions& options);

}  // namespace colonnade::import
