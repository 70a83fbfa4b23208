#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "api/row_store.h"
#include "query/accumulator.h"
#include "query/context.h"
#include "query/order.h"

namespace colonnade::query {

// The running form of a plan. Not thread-safe.
class Operator {
 public:
  virtual ~Operator() = default;

  // Replaces the batch with the next rows, in the slots of the plan's columns. Their bytes last
  // until the next call. Returns false at the end, and else has at least one row. Throws kCancelled
  // soon after the context's stop is requested.
  virtual bool Next(RowBatch& batch) = 0;
};

using OperatorPtr = std::unique_ptr<Operator>;

class Plan;
using PlanPtr = std::shared_ptr<const Plan>;

// A stage of a query, with those that it reads. It never changes, so it may be run any number of
// times, and at once. All that a run changes is in its Operator and its Context.
class Plan {
 public:
  virtual ~Plan() = default;

  // What it yields.
  const std::vector<Column>& columns() const { return columns_; }

  // Starts a run. This plan and the context must outlive it.
  virtual OperatorPtr Open(Context& context) const = 0;
  // Returns its stages, one a line, each above those that it reads, which are indented.
  virtual std::vector<std::string> Explain(const Context& context) const = 0;

 protected:
  explicit Plan(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Returns the lines for a stage that reads `inputs`, and the subqueries within `exprs`.
  static std::vector<std::string> Stage(std::string text, const Context& context,
                                        std::span<const PlanPtr> inputs,
                                        std::span<const ExprPtr> exprs = {});

 private:
  const std::vector<Column> columns_;
};

// A column that is computed.
struct Assignment {
  Slot slot = 0;
  ExprPtr value = {};

  Column column() const { return {slot, value->type}; }
};

// Empties a batch, so that rows can be added to those columns.
void ResetBatch(std::span<const Column> columns, const Context& context, RowBatch& batch);
// Appends one row's values in those columns, in a form that ReadRow() takes.
void WriteRow(std::span<const Column> columns, const RowBatch& batch, size_t row, std::string& out);
// Removes such a row from the start of `bytes`, and adds it to the batch, which then views `bytes`.
void ReadRow(std::span<const Column> columns, std::string_view& bytes, RowBatch& batch);
// Appends a value, which may be NULL, to a key by which rows are grouped. NULL is below the rest.
void AppendGroupKey(TypeKind kind, const Datum& value, std::string& key);
// Whether a batch that is being filled should be passed on.
inline bool IsFull(const RowBatch& batch) {
  return batch.size >= kBatchRows || batch.arena.bytes() >= kBatchBytes;
}

// The stages. Each has a file of its own.

// Yields a row for each list of expressions, which have the columns' types and read no column.
PlanPtr Values(std::vector<Column> columns, std::vector<std::vector<ExprPtr>> rows);
// Yields the rows for which the condition is true. Without one it returns `input`.
PlanPtr Filter(PlanPtr input, ExprPtr condition);
// Yields only the computed columns. REQUIRES: `input` has none of their slots.
PlanPtr Project(PlanPtr input, std::vector<Assignment> assignments);
// Skips `offset` rows, and then yields at most `count`.
PlanPtr Limit(PlanPtr input, int64_t offset, std::optional<int64_t> count);
// Yields the rows of each input in turn. REQUIRES: they all have the same columns.
PlanPtr Append(std::vector<PlanPtr> inputs);

// Yields the rows that do not lie before the window's start, in the order of `input`.
PlanPtr From(PlanPtr input, const Window& window);
// Yields the window's rows in its order, and perhaps some that follow. Those that tie keep the
// order of `input`. It spills.
PlanPtr Sort(PlanPtr input, const Window& window);

// Yields a row for each combination of the keys' values, in no order, or one row if there are no
// keys. It spills.
PlanPtr Aggregate(PlanPtr input, std::vector<Assignment> keys,
                  std::vector<AggregateCall> aggregates);

// Which rows without a partner a join yields too, with NULL for the other side.
enum class JoinKind : uint8_t { kInner, kLeft, kFull };

// An equality between an expression of the left input and one of the right.
struct JoinKey {
  ExprPtr left = {};
  ExprPtr right = {};
};

// Yields the pairs of rows that agree in the keys and meet the condition, if there is one. It holds
// the right input in a hash table, and spills.
PlanPtr Join(JoinKind kind, PlanPtr left, PlanPtr right, std::vector<JoinKey> keys,
             ExprPtr condition);

}  // namespace colonnade::query
