#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/cursor.h"
#include "table/catalog/layout.h"

namespace colonnade {

// What a transaction has read of one table.
struct TableReads {
  // Single rows, which may have been absent, as parts.
  std::set<std::string, std::less<>> rows = {};
  // The keys of the rows that scans have passed.
  std::vector<KeyRange> scans = {};
  // The keys that have been passed in each index, by the id of its space.
  std::map<uint32_t, std::vector<KeyRange>> entries = {};

  // Whether a row that nobody can name yet could come to be among them.
  bool has_ranges() const { return !scans.empty() || !entries.empty(); }
  bool empty() const { return rows.empty() && !has_ranges(); }

  // Returns whether each of these reads would find the same in both states of the table. Every
  // write changes a key or a timestamp, so that is whether any has written there. The readers must
  // unpack, and `after` must not be older than `before`.
  bool Agree(const SpaceReader& before, const Layout& layout_before, const SpaceReader& after,
             const Layout& layout_after) const;
};

// Notes what is read through its readers. It sees the keys that cursors pass, beneath all that the
// table layer makes of them, so it misses no way of reading. Thread-safe.
class ReadSet : public std::enable_shared_from_this<ReadSet> {
 public:
  // Past `most_rows` rows, or a tenth as many ranges, all of a table counts as read.
  explicit ReadSet(size_t most_rows) : most_rows_(most_rows) {}

  // Has it note the reads of a table's spaces. It ignores all others.
  void Watch(const TableRecord& table);
  // Has it forget everything.
  void Clear();

  // Returns a reader that shows what `reader` does, and notes that here.
  std::unique_ptr<SpaceReader> Noting(std::unique_ptr<SpaceReader> reader);

  // Returns the reads so far. A cursor that is still open counts to the end of its range.
  TableReads Of(uint32_t table) const;

 private:
  class Reader;
  class NotingCursor;

  struct Watched {
    uint32_t table = 0;
    bool has_rows = false;  // Its keys start with rows of the table, unlike those of an index.
  };
  struct Read {
    uint32_t space = 0;
    KeyRange keys = {};
  };

  // Adds a read to those of its table, unless its space is not watched. REQUIRES: `mutex_` is held.
  void Note(const Read& read, std::map<uint32_t, TableReads>& tables) const;

  const size_t most_rows_;
  mutable std::mutex mutex_;
  std::map<uint32_t, Watched> spaces_;
  std::map<uint32_t, TableReads> tables_;
  std::list<Read> open_;  // What each open cursor may yet pass.
};

}  // namespace colonnade
