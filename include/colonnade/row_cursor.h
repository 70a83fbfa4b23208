#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "colonnade/table.h"

#pragma GCC visibility push(default)

namespace colonnade {

struct RowCursorOptions {
  // If false, the cursor sees the row as it was when the cursor was made. If true, each page sees
  // the row as it is then, and the database keeps nothing for the cursor: the order is strict,
  // nothing repeats, and a column that is there throughout comes exactly once.
  bool live = false;
  // Read this snapshot instead, whatever `live` says.
  std::shared_ptr<const Snapshot> snapshot = {};
  // What is fetched, and held, at a time. It never changes which cells come.
  PageSize page = {};
  // The most cells that this cursor yields.
  std::optional<int64_t> limit = {};
  // Start after the cell that a token() names. A token of another table or slice, or a damaged
  // one, is kBadToken.
  std::string token = {};
  std::stop_token stop = {};
};

// Reads a row of any width, a page at a time, as an input range. A cell's bytes last until the
// next move. A failure is thrown, again at every later move, and never looks like the end; token()
// still tells where to go on. Not thread-safe.
//
//   for (const CellView& cell : RowCursor(table, {.row = "alice", .reverse = true})) Use(cell);
class RowCursor {
 public:
  RowCursor(std::shared_ptr<Table> table, RowSlice slice, const RowCursorOptions& options = {});

  // Returns the next cell without taking it, or null at the end.
  const CellView* Peek();
  // Takes it.
  const CellView* Next();

  // Names the place after the last cell that was taken. It is printable, and stays valid when that
  // cell is deleted, the database is reopened, or another server of it is asked.
  std::string token() const;

  // A cell is taken when it is read through the iterator, or stepped over.
  class iterator {
   public:
    using value_type = CellView;
    using difference_type = std::ptrdiff_t;

    explicit iterator(RowCursor* cursor) : cursor_(cursor) { cursor_->Peek(); }
    const CellView& operator*() const {
      cursor_->is_taken_ = true;
      return *cursor_->current_;
    }
    const CellView* operator->() const { return &**this; }
    iterator& operator++() {
      cursor_->is_taken_ = true;
      cursor_->Peek();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return cursor_->current_ == nullptr; }

   private:
    RowCursor* cursor_;
  };

  iterator begin() { return iterator(this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  std::string scope_;                     // What its tokens are tied to.
  std::optional<CellPosition> position_;  // Of the last cell taken before `current_`.
  Stream<CellView> cells_;
  const CellView* current_ = nullptr;
  bool is_taken_ = false;
};

}  // namespace colonnade

#pragma GCC visibility pop
