#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/error.h"
#include "colonnade/lookup.h"
#include "colonnade/table.h"
#include "model/table_shape.h"
#include "spill/scratch_file.h"

// A table as the query engine sees it: rows of values, however they are stored. Columns are
// given by their positions in the TableShape, and keys are encoded.
namespace colonnade {

// A batch of a query ends at this many rows, or once its strings take this many bytes.
inline constexpr size_t kBatchRows = 1024;
inline constexpr size_t kBatchBytes = size_t{256} << 10;

// ReadCounters for any number of threads.
struct ReadMeter {
  std::atomic<int64_t> seeks = 0;
  std::atomic<int64_t> entries = 0;
  // A row may be read once for its values and again for its cells, and counts once.
  std::atomic<int64_t> rows_for_values = 0;
  std::atomic<int64_t> rows_for_cells = 0;

  ReadCounters Read() const {
    return {seeks, entries, std::max<int64_t>(rows_for_values, rows_for_cells)};
  }
};

// What all reads of one query share.
struct ReadContext {
  std::shared_ptr<const Snapshot> snapshot = {};
  // Reads throw kCancelled soon after it is requested.
  std::stop_token stop = {};
  std::shared_ptr<ReadMeter> meter = {};  // A read of a table needs one.
  bool fill_cache = true;
};

// Something that each row of a table has one value of.
struct StoredColumn {
  enum class Kind : uint8_t {
    kValue,      // The current value of one column, which is its first live version.
    kWriteTime,  // The timestamp of that version.
    kAnyMatch,   // Whether any column that `qualifier` matches has a current value that passes.
    kRowKey,     // The encoded key.
    kFetchHint,  // Bytes that tell a CellFetcher how the row was found, or NULL.
  };

  Kind kind = Kind::kValue;
  size_t position = 0;  // Of the family.
  Pattern qualifier = Pattern::Exact("");
  // How the cells are read. Any column may be read as untyped, which gives its stored text.
  CellType cell = {};
  // For kAnyMatch: the test, which one thread calls at a time, and a condition that every row meets
  // in which it passes.
  std::function<bool(const Datum&)> passes = {};
  std::shared_ptr<const Condition> implied = {};

  // Returns the type of what a read yields for it.
  DataType type() const;
};

// Returns a cell's timestamp as a TIMESTAMPTZ, which is the microsecond that it falls in.
inline Datum InstantOf(Timestamp nanoseconds) {
  return Datum::OfInteger(nanoseconds / 1000 - (nanoseconds % 1000 < 0 ? 1 : 0));
}

// The versions from `start` up to but not including `end`.
struct TimeRange {
  std::optional<Timestamp> start = {};
  std::optional<Timestamp> end = {};

  bool is_bounded() const { return start || end; }
};

// Some cells of a row. The members mean what they do in a ScanSpec.
struct CellChoice {
  std::vector<ColumnSelector> columns = {};
  TimeRange times = {};
  int32_t versions = 0;
  int64_t cell_limit_per_family = 0;
  bool keys_only = false;
  // Each value is its canonical text, even in an object store, and a row that has none of the cells
  // gives one without a family.
  bool as_rows = false;
};

// Which rows a query needs of a table, and in which order.
struct RowRead {
  struct SortColumn {
    StoredColumn column = {};
    bool numeric = false;     // Untyped values are read as numbers.
    bool descending = false;  // NULL is the least value.
    // The column's value in the first row that is needed. Either all of the order have one, or
    // none.
    std::optional<Datum> from = {};
  };

  // The rows meet all of these, whose literals are stored texts.
  std::vector<Condition> conjuncts = {};
  std::vector<SortColumn> order = {};
  // How many of the first rows are likely to be taken, or 0 for all.
  int64_t rows_needed = 0;
  // The read sees only these versions, and only the rows that have one.
  TimeRange times = {};
  // The cells that will be fetched, if any. Unless they are `as_rows`, only the rows that have one
  // are read.
  std::shared_ptr<const CellChoice> cells = {};
};

// Not thread-safe.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Replaces the batch with the next rows, with a column for each that was asked for. Returns false
  // at the end, and else has read at least one row.
  virtual bool Next(RowBatch& batch) = 0;
};

// The way in which a table has chosen to do a RowRead, on one snapshot. It reads every row that is
// needed, once, and perhaps others.
class RowAccess {
 public:
  virtual ~RowAccess() = default;

  // Whether every row that it reads meets the conjunct at that place.
  virtual bool Serves(size_t conjunct) const = 0;
  // Whether the rows come in the order that was asked for.
  virtual bool has_order() const = 0;
  // Returns its stages, one a line, each above those that it reads, which are indented.
  virtual std::vector<std::string> Explain(std::span<const StoredColumn> columns) const = 0;
  // Starts to read. The access must outlive the reader. Throws kBadValue, later, for a cell that is
  // not of its column's type.
  virtual std::unique_ptr<RowReader> Open(std::vector<StoredColumn> columns) const = 0;
};

// Reads the chosen cells of one row after another. Not thread-safe.
class CellFetcher {
 public:
  virtual ~CellFetcher() = default;

  // Announces the kRowKey of the rows that will be opened next, in order.
  virtual void Expect(std::span<const Datum> keys) = 0;
  // Goes before the first cell of a row, given its kRowKey and its kFetchHint. Their bytes must
  // last while it is read.
  virtual void Open(std::string_view key, const Datum& hint) = 0;
  // Returns the row's next cell as the cell API shows it, which lasts until the next call, or null.
  virtual const CellView* Next() = 0;
};

// What one run of the body of RowStore::Edit() works with. It reads its own writes, and copies the
// values that it is given.
class RowTransaction {
 public:
  virtual ~RowTransaction() = default;

  // Returns the values of the row's unqualified columns, or nothing if there is no such row. They
  // last until the row is written.
  virtual std::span<const Datum> Get(std::string_view key) = 0;
  // Returns anything else of a row, as it was before this transaction.
  virtual Datum GetStored(std::string_view key, const StoredColumn& column) = 0;
  // Returns the key of a row that agrees with `row` in all columns of the unique index.
  virtual std::optional<std::string> FindUnique(std::string_view index,
                                                std::span<const Datum> row) = 0;

  // Gives the columns of an existing row their values in `row`, or else makes all of the row.
  virtual void Put(std::string_view key, std::span<const Datum> row,
                   std::span<const size_t> columns) = 0;
  // Gives a column with a qualifier a value, which may be NULL. REQUIRES: Put() has written the
  // row.
  virtual void PutQualified(std::string_view key, size_t position, std::string_view qualifier,
                            const Datum& value) = 0;
  virtual void Delete(std::string_view key) = 0;
};

// One row, as one run of the body of RowStore::EditRow() sees it. Its cells are as the cell API
// shows them.
class LockedRow {
 public:
  virtual ~LockedRow() = default;

  // Returns the timestamp that an insert would be given now.
  virtual Timestamp DrawTimestamp() = 0;
  // Shows `visit` the row's cells under `spec`, for as long as it returns true. They are the cells
  // from before the edit. REQUIRES: `spec` has no offset or limit, and its intervals are of this
  // row.
  virtual void Read(const ScanSpec& spec, absl::FunctionRef<bool(const CellView&)> visit) = 0;
};

// A place at which a table can be cut into pieces.
struct RowSample {
  std::string row = {};       // The first of the next piece. It need not exist.
  uint64_t bytes_before = 0;  // About how much is stored from the start of the range up to it.
};

// Fills a table that is empty with many rows, which all appear at one moment. If it is destroyed
// before that, or the process dies, nothing has been written. Not thread-safe.
class RowLoader {
 public:
  virtual ~RowLoader() = default;

  // Takes a value for each column. The rows may come in any order. This call or a later one throws
  // if the table cannot hold the row, as Commit() does.
  virtual void Add(std::span<const Datum> row) = 0;
  // Makes the rows the table's, durably. Returns false, having written nothing, if the table is no
  // longer empty. Throws kConstraintViolation for a repeated key, or against NOT NULL or UNIQUE.
  virtual bool Commit() = 0;
};

// A read of a few rows, whose way does not depend on the values that it will be given.
struct LookupRead {
  // Compares a column with a value: kIn, for equality, or one of the four of order.
  struct Test {
    size_t position = 0;
    Comparison comparison = Comparison::kIn;
  };
  struct SortColumn {
    size_t position = 0;
    bool descending = false;
  };

  std::vector<Test> tests = {};
  std::vector<SortColumn> order = {};
  std::vector<size_t> columns = {};  // Each at most once.
};

// Does a LookupRead for any values. Thread-safe.
class RowLookup {
 public:
  virtual ~RowLookup() = default;

  // Reads the first `limit` rows that pass the tests, as Lookup::Run() describes.
  // REQUIRES: there is a value for each test, of its column's type and not NULL, and `limit` > 0.
  virtual Lookup::Outcome Read(std::span<const Datum> values, size_t limit,
                               RowBatch& rows) const = 0;
};

// Choose(), Fetch(), FetchAll(), Edit() and EditRow() throw kSchemaGenerationMismatch once the
// table's schema is no longer that of shape(). Thread-safe.
class RowStore {
 public:
  // What one Edit() can hold.
  struct Limits {
    size_t rows = 0;
    size_t bytes = 0;  // Of memory for its rows.
  };

  virtual ~RowStore() = default;

  // Tells the table from every other that its database has had.
  virtual uint32_t id() const = 0;
  virtual const TableShape& shape() const = 0;
  virtual const std::vector<IndexDefinition>& indexes() const = 0;
  // What one sort, grouping or join of its rows may use.
  virtual Workspace workspace() const = 0;
  virtual Limits limits() const = 0;

  // Chooses between the table's indexes and a scan. The context names a snapshot.
  virtual std::unique_ptr<RowAccess> Choose(const RowRead& read, const ReadContext& context) = 0;
  // Starts to fetch cells. Throws kUnknownFamily.
  virtual std::unique_ptr<CellFetcher> Fetch(const CellChoice& cells,
                                             const ReadContext& context) = 0;
  // Reads the cells of every row in one pass. REQUIRES: if they are `as_rows`, they are of all
  // columns.
  virtual Stream<CellView> FetchAll(const CellChoice& cells, const ReadContext& context) = 0;
  // Reads a few keys to tell about how many rows the table has now.
  virtual double EstimateRows() = 0;
  // Returns about how much it takes where it is kept, with its indexes.
  virtual int64_t EstimateBytes() = 0;
  // Returns ascending places strictly within the rows from `start` up to `end`, and last `end`,
  // which if it is empty is the table's. They are about `piece_bytes` apart, and include the starts
  // of shards and the schema's `split_rows`. It reads one key for each.
  virtual std::vector<RowSample> SampleRows(std::string_view start, std::string_view end,
                                            uint64_t piece_bytes) = 0;

  // Runs `body` while nothing else writes the rows that it reads or writes, checks NOT NULL and
  // UNIQUE (kConstraintViolation), and commits its writes durably, all or none. It is run again,
  // from the start, if it turns out to use more than `likely_keys`. Throws kLimitExceeded past
  // limits().
  virtual void Edit(std::span<const std::string> likely_keys,
                    absl::FunctionRef<void(RowTransaction&)> body) = 0;
  // Runs `body` while nothing else writes the row, and commits durably the mutations that it
  // returns, which must be of that row. It may be run again. REQUIRES: the store is not of a
  // transaction, and its rows are keyed by strings.
  virtual void EditRow(std::string_view row, const std::stop_token& stop,
                       absl::FunctionRef<std::vector<Cell>(LockedRow&)> body) = 0;
  // Returns the first of `count` consecutive numbers for a generated key. They are above all that
  // this process has returned or found in the table, but another process may return them too.
  virtual int64_t GenerateKeys(size_t count) = 0;
  // Deletes every row at once.
  virtual void Truncate(const std::stop_token& stop) = 0;

  // Returns a loader, or null unless the table is typed and empty, has no change stream, and each
  // of its columns keeps one version for ever. Changes of its schema wait until the loader is gone.
  virtual std::unique_ptr<RowLoader> NewLoader() { return nullptr; }
  // Returns a lookup, or null if this store never has any.
  virtual std::unique_ptr<RowLookup> Prepare(const LookupRead& /*read*/) { return nullptr; }
};

// Returns the error for a change that is past RowStore::limits().
Error TooLargeForOneTransaction(const RowStore::Limits& limits);

}  // namespace colonnade
