#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "api/running_query.h"
#include "sql/bind/expressions.h"

// The statements that change rows, and what they share.
namespace colonnade::sql {

// What one statement runs with.
struct Execution {
  Database& database;
  const std::string& current_namespace;
  Binder& binder;
  const std::shared_ptr<RunningQuery>& query;
};

// Each returns the number of rows that it has changed.
int64_t Run(const Insert& insert, const Execution& run);
int64_t Run(const CreateTableAs& create, const Execution& run);
int64_t Run(const Change& change, const Execution& run);

// Tells when the rows that a change has gathered are to be committed. Without IN BATCHES that is
// never before its end, so it fails once they would not fit one transaction.
class BatchMeter {
 public:
  BatchMeter(const RowStore& store, bool in_batches)
      : limits_(store.limits()), in_batches_(in_batches) {}

  // Counts a row of so many bytes. Returns true, and starts again, if that ends a batch.
  bool Add(size_t bytes);

 private:
  const RowStore::Limits limits_;
  const bool in_batches_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

// Returns the positions of the table's columns with those names. Fails if one is unknown or
// repeated.
std::vector<size_t> PositionsOf(std::span<const Name> names, const TableShape& shape,
                                const Binder& binder);
// Returns the expression as a value for the column at that position, or fails at `at`.
query::ExprPtr ForColumn(query::ExprPtr value, const TableShape& shape, size_t position,
                         const Binder& binder, std::string_view at);
// Returns the error for a second row with that key.
Error RepeatedKey(const TableShape& shape, std::string_view key);

// The SET and the WHERE of a change, as they are applied to one row at a time within a transaction.
class RowUpdate {
 public:
  // `where` may be null.
  RowUpdate(std::span<const SetClause> set, query::ExprPtr where, const ExprBinder& in,
            const TableShape& shape);

  // The positions of the columns that it writes. With the table's TTL, those that it does not set
  // are written too, so that the row expires as a whole.
  const std::vector<size_t>& columns() const { return columns_; }

  // Runs its subqueries, so that Apply() reads no table.
  void Prepare(query::Context& context) const;
  // Gives the columns of a source their values for the next Apply().
  void Load(const query::TableSource& source, std::span<const Datum> row,
            const query::Context& context);
  // Returns `row` with the new values, whose bytes are in `arena`, or nullopt if WHERE does not
  // hold.
  std::optional<std::vector<Datum>> Apply(std::span<const Datum> row, query::Context& context,
                                          Arena& arena);

 private:
  const TableShape& shape_;
  const query::ExprPtr where_;
  std::vector<size_t> columns_;
  std::vector<query::ExprPtr> values_;  // For the first of `columns_`.
  RowBatch batch_{.size = 1};
};

}  // namespace colonnade::sql
