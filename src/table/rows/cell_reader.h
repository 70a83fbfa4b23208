#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "api/pattern_compiler.h"
#include "api/row_store.h"
#include "table/cells/declared_entries.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"

namespace colonnade {

// Which cells of a row are wanted, and how far an index's copies can stand in for them.
class WantedCells {
 public:
  // Takes the union of the columns. With 0 for `versions`, it is all of them.
  WantedCells(const Layout& layout, const std::vector<CellFilter::Column>& columns,
              int32_t versions, const TimeRange& times);
  // Throws kUnknownFamily, or as `patterns` does.
  static WantedCells Of(const Layout& layout, const CellChoice& choice, PatternCompiler& patterns);

  // Lets the entries of an index, which may be null, stand in for the cells. Returns false if they
  // lack some of those.
  bool UseCopiesOf(const IndexLayout* index);

 private:
  friend class CellReader;

  // What is wanted of one of the index's columns.
  enum class Need : uint8_t { kNothing, kColumn, kFamily };

  std::vector<CellFilter::Column> columns_;
  CellFilter filter_;
  const IndexLayout* index_ = nullptr;
  std::vector<Need> needs_;
};

// Reads the wanted cells of one row after another. Not thread-safe.
class CellReader {
 public:
  // The view and `wanted` must outlive it. Its calls throw kCancelled once it is stopped.
  CellReader(const TableView& view, const WantedCells& wanted, bool fill_cache,
             std::stop_token stop)
      : view_(view), wanted_(wanted), options_{.fill_cache = fill_cache}, stop_(std::move(stop)) {}

  // Promises that the next rows lie in the range and come in order, so that one cursor serves all.
  void Sweep(KeyRange range, bool reverse);
  // Returns the first row that the sweep has not passed, as a part, or nothing at its end. The row
  // may have no wanted cell.
  std::string_view NextRowAfter(std::string_view row_part);

  // Goes before a row's first cell. `copies` is its entry's value, if it comes from an index that
  // has any. Both must last while the row is read. Returns whether it takes the table to read it.
  bool Open(std::string_view row_part, Field copies);
  // Returns the row's next cell, valid until the next call, or null.
  const CellView* Next();

 private:
  CellSource& Swept();
  bool TakeCopies(std::string_view copies);

  const TableView& view_;
  const WantedCells& wanted_;
  CursorOptions options_;
  const std::stop_token stop_;
  std::optional<KeyRange> sweep_;
  CellSourcePtr source_;
  std::string_view row_part_;
  bool is_on_given_cell_ = false;

  bool reads_copies_ = false;
  std::vector<CopiedColumn> copies_;
  size_t next_copy_ = 0;
  CellView copy_;
  std::string row_scratch_;
};

}  // namespace colonnade
