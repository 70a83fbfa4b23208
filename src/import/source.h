#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/import.h"
#include "formats/record_reader.h"

// What imports into both kinds of table share.
namespace colonnade::import {

// The file of an import, which is read in several passes.
class Source {
 public:
  // The options must outlive this object. `passes` is for the reports of progress.
  Source(const ImportOptions& options, int passes);

  const ImportOptions& options() const { return options_; }
  // Opens the file, for a read that is no pass.
  std::unique_ptr<formats::RecordReader> Open();
  // Calls `use` with each record. Returns the names of all the file's columns.
  std::vector<std::string> ForEach(absl::FunctionRef<void(const formats::RecordReader&)> use);
  // Returns those names without a pass, unless records may add to them or have decimal commas.
  std::optional<std::vector<std::string>> PlainHeader();
  // Changes how many passes are still to come, for the reports of progress.
  void ExpectPasses(int passes) { passes_ = passes_done_ + passes; }

  // Tells the user of something that was decided for them.
  void Note(const std::string& text) const;

 private:
  const ImportOptions& options_;
  formats::RecordFormat format_ = {};  // Unless the records are decoded already.
  int passes_;
  int passes_done_ = 0;
  bool has_opened_ = false;
};

// Returns the position of the column with that name, or else with another spelling of it.
std::optional<size_t> FindColumn(const std::vector<std::string>& columns, std::string_view name);
// The same for a name that a flag gives. Throws kInvalidArgument if there is none.
size_t ColumnOfFlag(const std::vector<std::string>& columns, std::string_view flag,
                    std::string_view name);
// Returns the position of the column "row", or else of "id".
std::optional<size_t> FindNamedKey(const std::vector<std::string>& columns);
// Throws kBadLoadFile for the columns that SELECT CELLS and DUMP TABLE print, since such lines
// would not come back as the same cells.
void RefuseLinesOfCells(const std::vector<std::string>& columns);
// Throws kBadLoadFile for a record that has no value in a column of its key.
[[noreturn]] void RefuseEmptyKey(int64_t line, std::string_view column);

}  // namespace colonnade::import
