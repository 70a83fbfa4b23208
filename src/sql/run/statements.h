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

// The columns that a statement writes. It works with *wide rows*, which have the table's
// unqualified columns, and then each of these that has a qualifier.
class Targets {
 public:
  // Fails if a name is unknown or repeated, or is a field of an object store. The shape must
  // outlive it.
  Targets(std::span<const Name> names, const TableShape& shape, const Binder& binder);
  // Takes all unqualified columns but a generated key. It fails, at `at`, as the other does.
  Targets(const TableShape& shape, const Binder& binder, std::string_view at);

  // The place of each in a wide row.
  const std::vector<size_t>& places() const { return places_; }
  size_t width() const { return shape_.columns().size() + qualified_.size(); }
  DataType TypeAt(size_t place) const;

  // Returns the expression as a value for the column at that place, or fails at `at`.
  query::ExprPtr ValueFor(size_t place, query::ExprPtr value, const Binder& binder,
                          std::string_view at) const;
  // Writes a wide row. Of one that exists it writes `columns`, and those that have a qualifier.
  void Put(RowTransaction& txn, std::string_view key, std::span<const Datum> row,
           std::span<const size_t> columns) const;

 private:
  void Add(size_t position, const std::string& qualifier, const Binder& binder,
           std::string_view at);

  const TableShape& shape_;
  std::vector<size_t> places_;
  std::vector<std::pair<size_t, std::string>> qualified_;  // Each has its family's position.
};

// Returns the error for a second row with that key.
Error RepeatedKey(const TableShape& shape, std::string_view key);

// The SET and the WHERE of a change, as they are applied to one row at a time within a transaction.
class RowUpdate {
 public:
  // `where` may be null.
  RowUpdate(std::span<const SetClause> set, query::ExprPtr where, const ExprBinder& in,
            const TableShape& shape);

  // Runs its subqueries, so that Apply() reads no table.
  void Prepare(query::Context& context) const;
  // Gives the columns of a source their values for the next Apply(). `txn` is null for a row that
  // is not stored, which has only unqualified columns.
  void Load(const query::TableSource& source, std::string_view key, std::span<const Datum> row,
            RowTransaction* txn, const query::Context& context);
  // Returns `row` as a wide row with the new values, whose bytes are in `arena`, or nullopt if
  // WHERE does not hold.
  std::optional<std::vector<Datum>> Apply(std::span<const Datum> row, query::Context& context,
                                          Arena& arena);
  // Writes what Apply() has returned.
  void Put(RowTransaction& txn, std::string_view key, std::span<const Datum> row) const {
    targets_.Put(txn, key, row, columns_);
  }

 private:
  const Targets targets_;
  const query::ExprPtr where_;
  std::vector<query::ExprPtr> values_;  // One for each target.
  // The unqualified columns that it writes. With the table's TTL, those that it does not set are
  // written too, so that the row expires as a whole.
  std::vector<size_t> columns_;
  RowBatch batch_{.size = 1};
};

}  // namespace colonnade::sql
