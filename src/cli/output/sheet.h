#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/output/output.h"
#include "model/packed_fields.h"

namespace colonnade::cli {

struct SheetColumn {
  size_t rank = 0;  // The place of its heading. Columns of one rank go by name.
  std::string name = {};
  bool is_number = false;

  auto operator<=>(const SheetColumn&) const = default;
};

// What is known of a sheet's columns before its first line.
struct SheetLayout {
  // Each is shown, unless others of its rank turn up and it does not.
  std::vector<SheetColumn> expected = {};
  bool is_complete = true;  // No others will.
};

// Prints lines of named fields.
class Sheet {
 public:
  virtual ~Sheet() = default;

  virtual void Put(const SheetColumn& column, Field value) = 0;
  virtual void EndLine() = 0;
  // Prints what is held back. Returns what the reader should be told of the result, if anything.
  virtual std::string Finish() = 0;
};

// Aligned, and fitted to the output's width.
std::unique_ptr<Sheet> NewTableSheet(const Output& output, SheetLayout layout);
// RFC 4180, with line feeds. Unless the output is raw, a spreadsheet takes no field for a formula.
std::unique_ptr<Sheet> NewCsvSheet(const Output& output, const SheetLayout& layout);
// An object a line.
std::unique_ptr<Sheet> NewJsonSheet(const Output& output);

// Numbers the columns of a sheet as they turn up.
class ColumnNumbers {
 public:
  ColumnNumbers(SheetLayout layout, size_t max_columns);

  // Returns nullopt for a column that is one too many.
  std::optional<size_t> NumberOf(const SheetColumn& column);
  // The columns to show, in order. No line has a field with the number of one that never turned up.
  std::vector<std::pair<SheetColumn, size_t>> Shown() const;

 private:
  const std::vector<SheetColumn> expected_;
  const size_t max_columns_;
  std::map<SheetColumn, size_t> numbers_;
};

}  // namespace colonnade::cli
