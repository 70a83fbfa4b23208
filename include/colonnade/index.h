#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/query.h"

#pragma GCC visibility push(default)

// Declared indexes, their readers, and the AND and OR of readers. Table::Select() uses all of this
// by itself; the readers are for programs that want to do their own planning.
namespace colonnade {

class Snapshot;

inline constexpr size_t kMaxIndexesPerTable = 64;
// Of one index: indexed, sorted and included columns together.
inline constexpr size_t kMaxIndexColumns = 32;

struct IndexedColumn {
  ColumnName column = {};
  bool numeric = false;  // It serves comparisons with numbers, not with strings.

  bool operator==(const IndexedColumn&) const = default;
};

// An index of current values, with one entry for each row that has the first of `columns`, or for
// every row if there are none. Entries commit with their row. Only the first of `columns` may have
// a TTL, and not if it is oldest-first, because no write moves an entry when a cell expires.
struct IndexDefinition {
  std::string name = {};
  // It serves equality on the leading ones, and a range or a prefix on the next.
  std::vector<IndexedColumn> columns = {};
  // The order among equal values; the row key comes last, in the direction of the last key.
  std::vector<SortKey> order_by = {};
  // If there are any, they and the columns above are copied into the entry, so that a query of
  // their current values need not read the table.
  std::vector<ColumnName> include = {};
  // It serves "ends with" and equality on its one column, and has no order and no copies.
  bool suffix = false;
  // No two rows of a typed table may agree in all of `columns`, unless one of those is NULL. Writes
  // wait while such an index is built.
  bool unique = false;

  bool operator==(const IndexDefinition&) const = default;
};

// A difference between an index and its table.
struct IndexFault {
  std::string index = {};  // Its name, or "INDEX family" or "QUALIFIER INDEX family".
  std::string row = {};
  bool missing = false;  // Otherwise the entry is surplus.

  bool operator==(const IndexFault&) const = default;
};

struct IndexReport {
  static constexpr size_t kMaxListed = 1000;

  int64_t fault_count = 0;
  std::vector<IndexFault> faults = {};  // The first kMaxListed.
};

enum class Direction : uint8_t { kForward = 0, kBackward = 1 };

struct IndexEntry {
  // The row's sort values and key, encoded so that byte order is entry order. It is the same in
  // every reader with that order, and marks a place whether or not the entry still exists.
  std::string key = {};
  std::string row = {};
  // The current cells of the columns that the index copies.
  std::vector<Cell> copies = {};

  bool operator==(const IndexEntry&) const = default;
};

struct IndexPage {
  std::vector<IndexEntry> entries = {};  // In entry order, whatever the direction.
  bool more = false;                     // Whether any lie beyond, in the direction asked for.
};

// Walks the entries of a reader in one direction. It starts nowhere: call Seek() first. It keeps
// its snapshot, and holds one batch of each index beneath it. Not thread-safe.
class IndexCursor {
 public:
  virtual ~IndexCursor() = default;

  // Goes to the entry with that key, or else to the next one in the cursor's direction. The key
  // may be behind the cursor. An empty one goes to the first entry.
  virtual void Seek(std::string_view key) = 0;

  bool valid() const { return !key_.empty(); }
  // These three require valid(). The bytes last until the next move.
  std::string_view key() const { return key_; }
  std::string_view data() const { return data_; }  // For IndexReader::EntryAt().
  virtual void Next() = 0;

 protected:
  void SetEntry(std::string_view key, std::string_view data) {
    key_ = key;
    data_ = data;
  }
  void SetEnd() { key_ = {}; }

 private:
  std::string_view key_;
  std::string_view data_;
};

// An ordered set of entries on one snapshot: an index narrowed to a condition (Table::OpenIndex),
// or the AND or OR of other readers. Entries of expired cells are never seen. Thread-safe.
class IndexReader {
 public:
  virtual ~IndexReader() = default;

  // The sort keys of the entries, ending with the row key.
  virtual const std::vector<SortKey>& order() const = 0;
  virtual std::shared_ptr<const Snapshot> snapshot() const = 0;
  // The work of all of its cursors so far.
  virtual ReadCounters counters() const = 0;

  virtual std::unique_ptr<IndexCursor> NewCursor(Direction direction) const = 0;
  // Returns the entry that one of its cursors is on.
  virtual IndexEntry EntryAt(const IndexCursor& cursor) const = 0;

  // Exact; it reads every entry.
  int64_t Count() const;
  // Returns every entry: kLimitExceeded past kMaxResultBytes.
  std::vector<IndexEntry> Read(Direction direction = Direction::kForward) const;
  // Returns the entries that have one of the keys, in entry order.
  std::vector<IndexEntry> Probe(std::vector<std::string> keys) const;
  // Returns up to `size` entries that lie strictly beyond the key `mark`. Without a mark that is
  // the first page, or backwards the last.
  IndexPage ReadPage(size_t size, Direction direction = Direction::kForward,
                     const std::optional<std::string>& mark = {}) const;
};

using IndexReaderPtr = std::shared_ptr<const IndexReader>;

// The inputs of these two must have one order (kInvalidArgument, naming both) and one snapshot
// (kBadSnapshot). No inputs give no entries, and one is returned as it is. With more, the entries
// have no copies, since the inputs may copy different columns.

// The entries that every input holds. Each input is sought to the furthest current entry until all
// agree, so the work follows the smallest input, and nothing is counted first.
IndexReaderPtr Intersect(std::vector<IndexReaderPtr> inputs);

// The entries that any input holds, each once. The work follows what is read of the result.
IndexReaderPtr Merge(std::vector<IndexReaderPtr> inputs);

}  // namespace colonnade

#pragma GCC visibility pop
