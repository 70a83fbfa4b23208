#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/error.h"
#include "colonnade/table.h"
#include "model/table_shape.h"
#include "spill/scratch_file.h"

// A typed table as the query engine sees it: rows of values, however they are stored. Columns are
// given by their positions in the TableShape, and keys are encoded.
namespace colonnade {

// A batch of a query ends at this many rows, or once its strings take this many bytes.
inline constexpr size_t kBatchRows = 1024;
inline constexpr size_t kBatchBytes = size_t{256} << 10;

// Which rows to read, and in which order.
struct RowRead {
  struct SortColumn {
    size_t column = 0;
    bool descending = false;  // NULL is the least value.
  };

  std::vector<size_t> columns = {};
  // Its tests are of unqualified columns, and its literals are in their stored texts.
  Condition where = {};
  // The order that the caller needs, if any.
  std::vector<SortColumn> order = {};
  // The most rows that the caller needs of those that meet `where`, or 0 if it does not know.
  int64_t limit = 0;
};

// Not thread-safe.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Replaces the batch with the next rows, with a column for each that was asked for. Returns false
  // at the end, and else has read at least one row.
  virtual bool Next(RowBatch& batch) = 0;
};

// What one run of the body of RowStore::Edit() works with. It reads its own writes, and copies the
// values that it is given.
class RowTransaction {
 public:
  virtual ~RowTransaction() = default;

  // Returns the row's values, or nothing if there is no such row. They last until the row is
  // written.
  virtual std::span<const Datum> Get(std::string_view key) = 0;
  // Returns the key of a row that agrees with `row` in all columns of the unique index.
  virtual std::optional<std::string> FindUnique(std::string_view index,
                                                std::span<const Datum> row) = 0;

  // Gives the columns of an existing row their values in `row`, or else makes all of the row.
  virtual void Put(std::string_view key, std::span<const Datum> row,
                   std::span<const size_t> columns) = 0;
  virtual void Delete(std::string_view key) = 0;
};

// Its calls throw kSchemaGenerationMismatch once the table's schema is no longer that of shape().
// Thread-safe.
class RowStore {
 public:
  // What one Edit() can hold.
  struct Limits {
    size_t rows = 0;
    size_t bytes = 0;  // Of memory for its rows.
  };

  virtual ~RowStore() = default;

  virtual const TableShape& shape() const = 0;
  virtual const std::vector<IndexDefinition>& indexes() const = 0;
  // What one sort, grouping or join of its rows may use.
  virtual Workspace workspace() const = 0;
  virtual Limits limits() const = 0;

  // Reads the rows that meet the condition, in the order that is asked for. If no index serves the
  // condition it reads the other rows too, so the caller tests it again. The options name a
  // snapshot.
  virtual std::unique_ptr<RowReader> Read(const RowRead& read, const ReadOptions& options) = 0;
  // Returns the stages of such a read, each above those that it reads.
  virtual std::vector<std::string> Explain(const RowRead& read, const ReadOptions& options) = 0;

  // Runs `body` while nothing else writes the rows that it reads or writes, checks NOT NULL and
  // UNIQUE (kConstraintViolation), and commits its writes durably, all or none. It is run again,
  // from the start, if it turns out to use more than `likely_keys`. Throws kLimitExceeded past
  // limits().
  virtual void Edit(std::span<const std::string> likely_keys,
                    absl::FunctionRef<void(RowTransaction&)> body) = 0;
  // Returns the first of `count` consecutive numbers for a generated key. They are above all that
  // this process has returned or found in the table, but another process may return them too.
  virtual int64_t GenerateKeys(size_t count) = 0;
  // Deletes every row at once.
  virtual void Truncate(const std::stop_token& stop) = 0;
};

// Returns the error for a change that is past RowStore::limits().
Error TooLargeForOneTransaction(const RowStore::Limits& limits);

}  // namespace colonnade
