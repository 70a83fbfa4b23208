#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "colonnade/hql.h"

namespace colonnade::formats {

// How LOAD DATA reads its file. Each comment starts with the option that sets the member.
struct LoadOptions {
  // ROW_KEY_COLUMN: the fields that make the row key, in place of the first one.
  std::vector<std::string> key_columns = {};
  // TIMESTAMP_COLUMN: the field that dates the cells of its line.
  std::optional<std::string> timestamp_column = {};
  // HEADER_FILE: a file whose first line is the header.
  std::optional<std::string> header_file = {};
  // ROW_UNIQUIFY_CHARS: how many random characters are added to each row key.
  int64_t uniquify_chars = 0;
  // DUPLICATE_KEY_COLUMNS: the fields of the row key are stored as cells too.
  bool duplicate_key_columns = false;
  // IGNORE_UNKNOWN_COLUMNS: cells of families that the table lacks are dropped.
  bool ignore_unknown_columns = false;
  // IGNORE_BAD_LINES: a bad line is skipped, and does not stop the load.
  bool ignore_bad_lines = false;
  // SINGLE_CELL_FORMAT: each line is a cell, even a first one whose row starts with "#".
  bool single_cell_format = false;
  // NO_ESCAPE clears this, and backslashes are then plain data.
  bool escape = true;
  // FS: the character between fields.
  char separator = '\t';
  // The dialect of the session that runs the statement.
  hql::Dialect dialect = hql::Dialect::kSql;
};

}  // namespace colonnade::formats
