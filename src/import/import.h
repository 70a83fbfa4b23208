#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/hql.h"
#include "formats/record_options.h"

// `colonnade import`: a file with a record for each row (docs/import.md, which has the flags that
// set these options). Errors name those flags.
namespace colonnade::import {

// What to do with records that have the same row key.
enum class Duplicates : uint8_t {
  kRefuse,  // Fail, and write nothing.
  kFirst,   // Keep the first record of each key.
  kLast,    // Keep the last record of each key.
};

// What to import, and where it goes.
struct ImportOptions {
  // The file, and how to read it.
  formats::RecordOptions file = {};
  // The table, which is created if it does not exist.
  std::string table = {};
  // The columns of the key. Without any, it is the column "row", "id" or the first one.
  std::vector<std::string> key = {};
  // Whether the keys are generated numbers that go on after the table's last, instead of columns.
  bool number_rows = false;
  Duplicates duplicates = Duplicates::kRefuse;
  // If this is given, the columns become its qualifiers, in a table of families.
  std::string family = {};
  // For a new typed table: each is COLUMN=TYPE. With `text`, all other columns are TEXT.
  std::vector<std::string> types = {};
  bool text = false;
  // Values that stand for NULL in every column of a typed table.
  std::vector<std::string> nulls = {};

  // Is told, in a sentence, of each thing that was decided for the user.
  std::function<void(std::string_view)> on_note = {};
  // Is told from time to time how far the reading has come. Its `cells` count records.
  std::function<void(const hql::Progress&)> on_progress = {};
};

// Puts the records of a file in a table. It reads the file several times, and writes only if all of
// it is good. The `cells` of the result count the rows that were written.
hql::Progress Import(Database& database, const ImportOptions& options);

}  // namespace colonnade::import
