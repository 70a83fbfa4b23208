#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/packed_fields.h"

namespace colonnade::formats {

// A column that a RowWriter writes. Columns are shown in the order of this struct's comparison.
struct OutputColumn {
  // The place of the column's heading in the query. A heading such as `tags:*` has many columns,
  // which go by name.
  size_t rank = 0;
  std::string name = {};
  // Whether its values are numbers or booleans, which a format may show as such.
  bool is_number = false;

  auto operator<=>(const OutputColumn&) const = default;
};

// What is known of the columns before the first row.
struct ExpectedColumns {
  // Each of these is shown, unless it never has a value and another of its rank has one.
  std::vector<OutputColumn> columns = {};
  // Whether no row will have any other column.
  bool is_complete = true;
};

// Writes rows of named fields to a sink, in one format. Not thread-safe.
class RowWriter {
 public:
  virtual ~RowWriter() = default;

  // Adds a field to the current row, which may leave out any column but must not repeat one.
  virtual void Put(const OutputColumn& column, Field value) = 0;
  // Ends the current row, and starts the next. REQUIRES: Put() was called for the row.
  virtual void EndRow() = 0;
  // Writes what is held back, after the last row has ended. Returns a note for the user that is not
  // part of the output, such as "(3 rows)", or an empty string.
  virtual std::string Finish() = 0;
};

// Numbers columns in the order in which they turn up, so that a writer can keep a row as a vector.
class ColumnNumbers {
 public:
  // The number in Shown() of a column that never turned up. No row has a field with it.
  static constexpr size_t kAbsent = SIZE_MAX;

  // REQUIRES: at least one column is expected.
  ColumnNumbers(std::vector<OutputColumn> expected, size_t max_columns);

  // Returns the column's number, or nullopt if it is new and `max_columns` others have turned up.
  std::optional<size_t> NumberOf(const OutputColumn& column);
  // Returns the columns to show, in order, each with its number.
  std::vector<std::pair<OutputColumn, size_t>> Shown() const;

 private:
  const std::vector<OutputColumn> expected_;
  const size_t max_columns_;
  std::map<OutputColumn, size_t> numbers_;
};

}  // namespace colonnade::formats
