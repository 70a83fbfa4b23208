#include <fmt/core.h>

#include "exec/task.h"
#include "model/text.h"
#include "sql/bind/from.h"
#include "sql/run/statements.h"

namespace colonnade::sql {
namespace {

// Runs an UPDATE or a DELETE. A snapshot only names the rows. Each is read and tested again while
// no other writer has it, so that nothing is computed from a value that has since been replaced.
class ChangeRun {
 public:
  ChangeRun(const Change& change, const Execution& run)
      : change_(change),
        run_(run),
        scope_(run.binder, nullptr),
        source_(BindFrom(change.target, scope_, nullptr)),
        store_(*source_.table->store()),
        shape_(store_.shape()),
        where_(ExprBinder{scope_, "WHERE"}.BindCondition(change.where)),
        key_(source_.table->ValueOf({.kind = StoredColumn::Kind::kRowKey}, "ROW")),
        keys_(query::PlanSource(source_, where_, {&key_, 1})),
        update_(change.set, where_, {scope_, "SET"}, shape_),
        context_(run.binder.NewContext()) {}

  int64_t Run() {
    update_.Prepare(context_);
    BatchMeter meter(store_, change_.in_batches);
    const query::OperatorPtr input = keys_->Open(context_);
    for (RowBatch batch; input->Next(batch);) {
      for (const Datum& key : batch.columns[key_->slot]) {
        pending_.emplace_back(key.bytes());
        if (meter.Add(pending_.back().size() + shape_.columns().size() * sizeof(Datum))) Commit();
      }
    }
    Commit();
    return changed_;
  }

 private:
  void Commit() {
    // Even a statement that finds no row is refused where it may not write.
    if (pending_.empty() && changed_ != 0) return;
    Edit(pending_);
    pending_.clear();
  }

  // The meter sees only keys, so a batch of large rows is halved until it fits.
  void Edit(std::span<const std::string> keys) {
    int64_t count = 0;
    try {
      store_.Edit(keys, [&](RowTransaction& txn) { count = Apply(keys, txn); });
    } catch (const Error& error) {
      if (!change_.in_batches || keys.size() < 2 || error.code() != Code::kLimitExceeded) throw;
      Edit(keys.first(keys.size() / 2));
      return Edit(keys.subspan(keys.size() / 2));
    }
    changed_ += count;
    run_.query->AddRows(count);
  }

  // A row moves as the values of its unqualified columns, so any other cell would be lost.
  void CheckMayMove(const std::string& key, RowTransaction& txn) const {
    for (size_t position = 0; position < shape_.columns().size(); ++position) {
      const StoredColumn qualified{.kind = StoredColumn::Kind::kAnyMatch,
                                   .position = position,
                                   .qualifier = Pattern::Regex("\\C"),
                                   .passes = [](const Datum& /*value*/) { return true; }};
      if (!txn.GetStored(key, qualified).boolean()) continue;
      throw Error(
          Code::kNotImplemented,
          fmt::format("the row {} cannot change its key, since {} has cells with "
                      "qualifiers there",
                      Quoted(shape_.TextOfKey(key)), Quoted(shape_.columns()[position].name)));
    }
  }

  int64_t Apply(std::span<const std::string> keys, RowTransaction& txn) {
    int64_t count = 0;
    Arena arena;
    // Rows that get new keys are put once all have left their old ones, which they may be
    // exchanging.
    std::vector<std::vector<Datum>> moved;
    for (const std::string& key : keys) {
      ThrowIfStopped(context_.read.stop);
      const std::span<const Datum> row = txn.Get(key);
      if (row.empty()) continue;
      update_.Load(*source_.table, key, row, &txn, context_);
      std::optional<std::vector<Datum>> updated = update_.Apply(row, context_, arena);
      if (!updated) continue;
      ++count;
      if (!change_.set.empty() && shape_.EncodeKey(*updated) == key) {
        update_.Put(txn, key, *updated);
        continue;
      }
      if (!change_.set.empty()) CheckMayMove(key, txn);
      txn.Delete(key);
      if (!change_.set.empty()) moved.push_back(*std::move(updated));
    }
    for (const std::vector<Datum>& row : moved) {
      const std::string key = shape_.EncodeKey(row);
      if (!txn.Get(key).empty()) throw RepeatedKey(shape_, key);
      update_.Put(txn, key, row);
    }
    return count;
  }

  const Change& change_;
  const Execution& run_;
  Scope scope_;
  const query::Source source_;
  RowStore& store_;
  const TableShape& shape_;
  const query::ExprPtr where_;
  const query::ExprPtr key_;
  const query::PlanPtr keys_;  // Of the rows that meet the condition.
  RowUpdate update_;
  query::Context context_;
  std::vector<std::string> pending_;
  int64_t changed_ = 0;
};

}  // namespace

int64_t Run(const Change& change, const Execution& run) { return ChangeRun(change, run).Run(); }

}  // namespace colonnade::sql
