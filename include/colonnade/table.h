#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/changes.h"
#include "colonnade/index.h"
#include "colonnade/query.h"
#include "colonnade/row_page.h"
#include "colonnade/scan_spec.h"
#include "colonnade/schema.h"
#include "colonnade/stream.h"
#include "colonnade/writer.h"

#pragma GCC visibility push(default)

namespace colonnade {

// The most that a call may return in one piece, each cell counting 128 bytes beside its own. A
// single cell is never refused.
inline constexpr size_t kMaxResultBytes = size_t{64} << 20;

// A whole database at one moment, schemas and the time for expiry included. It holds on to disk
// space until it is destroyed. Thread-safe.
class Snapshot {
 public:
  virtual ~Snapshot() = default;
};

struct ReadOptions {
  // Without one, the read takes a snapshot of its own when it starts.
  std::shared_ptr<const Snapshot> snapshot = {};
  // A request to stop kills the read, which then fails with kCancelled.
  std::stop_token stop = {};
  // The consumer may call MoveToStart().
  bool will_rewind = false;
};

// What CheckAndMutate() requires of a column's first live version.
struct Expectation {
  std::string family = {};
  std::string qualifier = {};
  std::optional<std::string> value = {};  // Without one, the column must be absent.
};

// The rows above `start_row` up to and including `end_row`; an empty side is unbounded.
struct Split {
  std::string start_row = {};
  std::string end_row = {};
  std::string server = {};
  std::string host = {};
};

enum class Compaction : uint8_t {
  kFlush,    // Writes what is in memory to table files.
  kReclaim,  // Also frees the space of dead data. No answer changes.
  kMajor,    // Also removes the delete markers, so that they hide no later insert.
};

// Which indexes are meant. kAll includes the declared ones.
enum class IndexKinds : uint8_t { kValue = 1, kQualifier = 2, kAll = 3 };

class RowStore;

// A handle on one table. It follows the table through a rename, and once the table is dropped
// its calls throw kTableNotFound. It keeps its database open, as do its writers and scans.
// Thread-safe. A call that takes a stop token throws kCancelled soon after a request to stop.
class Table {
 public:
  virtual ~Table() = default;

  // The numbers of the parts of the path, such as "2/7". They are never reused.
  virtual std::string Id() const = 0;
  // Where it is now, such as "/shop/orders".
  virtual std::string Path() const = 0;
  // Returns a copy of the current schema, with its ids and its generation.
  virtual Schema GetSchema() const = 0;
  // As Database::TakeSnapshot(), of the database that the table is in.
  virtual std::shared_ptr<const Snapshot> TakeSnapshot() = 0;

  // Applies the mutations, and returns when they are durable and visible. Those of one row apply
  // atomically and in order. A bad one throws kBadKey, and nothing is written.
  virtual void Write(std::span<const CellView> cells) = 0;
  void Write(std::initializer_list<CellView> cells) { Write({cells.begin(), cells.size()}); }

  // For many mutations: several times faster than Write().
  virtual std::unique_ptr<Writer> NewWriter(const WriterOptions& options = {}) = 0;

  // Applies the mutations, which must all be of `row`, if every expectation holds, with no other
  // write of that row in between. Returns whether it did.
  virtual bool CheckAndMutate(std::string_view row, const std::vector<Expectation>& expected,
                              const std::vector<CellView>& mutations) = 0;

  // Streams cells in bounded memory, from one snapshot. A cell's bytes last until the next move.
  // A bad specification throws here, before any cell.
  virtual Stream<CellView> Scan(const ScanSpec& spec = {}, const ReadOptions& options = {}) = 0;

  // Counts the rows that have a cell under `spec`, each once, reading the splits in parallel.
  // Limits and offsets are refused.
  virtual int64_t CountRows(const ScanSpec& spec = {}, const ReadOptions& options = {}) = 0;

  // Returns one page of a row, starting strictly after `after`. RowCursor is the handy form.
  virtual RowPage ReadPage(const RowSlice& slice, const std::optional<CellPosition>& after,
                           PageSize size, const ReadOptions& options = {}) = 0;

  // Runs a row query on one snapshot, in bounded memory, and yields the selected cells of each row.
  // A bad query throws here, before any cell.
  virtual Selection<CellView> Select(const RowQuery& query, const ReadOptions& options = {}) = 0;
  // Runs a row query as Select() does, and yields its `fields`: a line for each row, for each
  // joined pair or for each group.
  virtual Selection<ResultLine> SelectLines(const RowQuery& query,
                                            const ReadOptions& options = {}) = 0;
  // Returns the stages that would run a row query, one a line, each above those that it reads.
  virtual std::vector<std::string> Explain(const RowQuery& query,
                                           const ReadOptions& options = {}) = 0;

  // Returns the first version of each column of a row: kLimitExceeded past kMaxResultBytes.
  std::vector<Cell> GetRow(std::string_view row, const ReadOptions& options = {});
  // Returns the value of the first version of a column, or nullopt if the row or the column has no
  // live cell. Throws kUnknownFamily if the table has no such family.
  virtual std::optional<std::string> Get(std::string_view row, std::string_view family,
                                         std::string_view qualifier = {},
                                         const ReadOptions& options = {});

  // Replaces the schema with an edited copy of GetSchema(): kSchemaGenerationMismatch if the
  // table has changed since. Families are matched by id; one without an id is new, and one that is
  // left out or marked is dropped. New indexes are built before this returns. Changing `counter`,
  // `oldest_first`, `aggregate` or `in_memory` is kInvalidOperation. A new type is kBadValue unless
  // every value fits it. If ids have run out, it first erases the cells of the dropped families.
  virtual void Alter(const Schema& schema, std::stop_token stop = {}) = 0;

  // Builds an index while writes go on. If it is stopped, there is no index. Throws kNameInUse,
  // kUnknownFamily, kIncompatibleOptions for a TTL, or kInvalidArgument. An index follows a family
  // that is renamed, and goes with one that is dropped.
  virtual void CreateIndex(const IndexDefinition& index, std::stop_token stop = {}) = 0;
  // Throws kIndexNotFound.
  virtual void DropIndex(std::string_view name) = 0;
  // Returns the declared indexes, oldest first.
  virtual std::vector<IndexDefinition> Indexes() const = 0;
  // Returns the entries of a declared index that meet `where`, which is an AND of tests that the
  // index serves exactly (else kInvalidArgument). Leading columns that are tested for equality are
  // no part of the reader's order.
  virtual IndexReaderPtr OpenIndex(std::string_view name, const Condition& where = {},
                                   const ReadOptions& options = {}) = 0;
  // Compares every index with the table, on one snapshot.
  virtual IndexReport VerifyIndexes(std::stop_token stop = {}) = 0;

  // Refills indexes from the table: kNothingToDo if it has none of those kinds.
  virtual void RebuildIndexes(IndexKinds kinds = IndexKinds::kAll, std::stop_token stop = {}) = 0;

  // Compacts the whole table, and returns when that is done. Reads and writes go on meanwhile.
  virtual void Compact(Compaction kind = Compaction::kMajor, std::stop_token stop = {}) = 0;

  // Returns at least one split; together they cover the table, in order.
  virtual std::vector<Split> Splits() = 0;

  // Returns the next changes of the table, and none only if none has come within the wait.
  // FollowChanges() is the handy form. Throws kInvalidOperation if the table has no change stream,
  // kTokenExpired if that lacks any change after the token, or kBadToken.
  virtual ChangePage ReadChanges(const ChangeOptions& options) = 0;
  // Returns the token after which come exactly the changes that the snapshot lacks.
  virtual std::string ChangeToken(const ReadOptions& options = {}) = 0;

  // For the library's own SQL: the table's rows, or null if another process has them.
  virtual std::shared_ptr<RowStore> OpenRowStore() { return nullptr; }
};

}  // namespace colonnade

#pragma GCC visibility pop
