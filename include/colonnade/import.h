#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/hql.h"
#include "colonnade/record_options.h"

#pragma GCC visibility push(default)

// `colonnade import`: a file with a record for each row (docs/import.md, which has the flags that
// set these options). Errors name those flags.
namespace colonnade::import {

// What to do with records that have the same row key.
enum class Duplicates : uint8_t {
  kRefuse,  // Fail, and write nothing.
  kFirst,   // Keep the first record of each key.
  kLast,    // Keep the last record of each key.
};

// The records of a file that the caller decodes, as the Python package does for Parquet. An error
// gives the number of a record, which counts from 1, as its line.
struct DecodedRecords {
  // Sets each of `values` to the text of the next record's value in that column, as CAST reads it,
  // or to nullopt for NULL. The texts last until the next call. Returns false at the end.
  using Pass = std::function<bool(std::span<std::optional<std::string_view>> values)>;

  // The names and the types that a new table gets.
  std::vector<ResultColumn> columns = {};
  // Starts a pass over all records. Every pass must give the same.
  std::function<Pass()> start_pass = {};
};

// What to import, and where it goes.
struct ImportOptions {
  // The file, and how to read it.
  formats::RecordOptions file = {};
  // If this is given, it stands in for `file`.
  std::optional<DecodedRecords> decoded = {};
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
  // Is told from time to time how far the reading has come. Its `cells` count records. What it
  // throws ends the import.
  std::function<void(const hql::Progress&)> on_progress = {};
};

// Puts the records of a file in a table. It reads the file several times, and writes only if all of
// it is good. The `cells` of the result count the rows that were written.
hql::Progress Import(Database& database, const ImportOptions& options);

}  // namespace colonnade::import

#pragma GCC visibility pop
