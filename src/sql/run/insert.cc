#include <fmt/core.h>
#include <algorithm>
#include "exec/task.h"
#include "model/ignoring.h"
#include "model/path.h"
#include "model/text.h"
#include "sql/run/statements.h"

namespace colonnade::sql {
namespace {

using query::ExprPtr;

// What ON CONFLICT does about a row that has the key, or the unique values, of one that exists.
class ConflictClause {
 public:
  ConflictClause(const OnConflict& clause, const std::shared_ptr<RowStore>& store,
                 const Name& table, Binder& binder)
      : shape_(store->shape()), scope_(binder, nullptr) {
    const std::vector<size_t> target = Targets(clause.columns, shape_, binder).places();
    const auto is_meant = [&target](const std::vector<size_t>& columns) {
      return target.empty() || std::ranges::is_permutation(columns, target);
    };
    tests_key_ = is_meant(shape_.key());
    for (const IndexDefinition& index : store->indexes()) {
      std::vector<size_t> columns;
      for (const IndexedColumn& indexed : index.columns)
        columns.push_back(*shape_.Find(indexed.column.family));
      if (index.unique && is_meant(columns)) indexes_.push_back(index.name);
    }
    if (!tests_key_ && indexes_.empty()) {
      binder.Fail(Code::kInvalidArgument, clause.columns.front().source,
                  "these are the columns of neither the primary key nor a unique index");
    }
    if (clause.update.empty()) return;
    existing_ =
        scope_.AddTable(store, table.text, std::string(BaseName(CanonicalPath(table.text))));
    excluded_ = scope_.AddTable(store, table.text, "excluded");
    for (ScopeColumn& column : scope_.columns()) column.needs_table = column.source == excluded_;
    update_.emplace(clause.update, ExprBinder{scope_, "WHERE"}.BindCondition(clause.where),
                    ExprBinder{scope_, "SET"}, shape_);
    const auto is_plain = [](const auto& used) {
      return used.second.kind != StoredColumn::Kind::kWriteTime &&
             used.second.qualifier == Pattern::Exact("");
    };
    if (!std::ranges::all_of(excluded_->columns(), is_plain))
      binder.Fail(Code::kNotImplemented, clause.update.front().value.source,
                  "the row \"excluded\" has only unqualified columns, and no times");
  }

  void Prepare(query::Context& context) const {
    if (update_) update_->Prepare(context);
  }

  // Returns the key of the row that `row`, whose key is `key`, conflicts with.
  std::optional<std::string> Find(const std::string& key, std::span<const Datum> row,
                                  RowTransaction& txn) const {
    if (tests_key_ && !txn.Get(key).empty()) return key;
    for (const std::string& index : indexes_) {
      if (std::optional<std::string> other = txn.FindUnique(index, row)) return other;
    }
    return std::nullopt;
  }

  // Returns whether it has changed the row with that key.
  bool Resolve(const std::string& key, std::string_view proposed_key,
               std::span<const Datum> proposed, RowTransaction& txn, query::Context& context) {
    const std::span<const Datum> row = update_ ? txn.Get(key) : std::span<const Datum>();
    if (row.empty()) return false;
    update_->Load(*existing_, key, row, &txn, context);
    update_->Load(*excluded_, proposed_key, proposed, nullptr, context);
    Arena arena;
    const std::optional<std::vector<Datum>> updated = update_->Apply(row, context, arena);
    if (!updated) return false;
    if (shape_.EncodeKey(*updated) != key)
      throw Error(Code::kNotImplemented, "DO UPDATE cannot change the primary key");
    update_->Put(txn, key, *updated);
    return true;
  }

 private:
  const TableShape& shape_;
  Scope scope_;
  bool tests_key_ = false;
  std::vector<std::string> indexes_;
  std::shared_ptr<query::TableSource> existing_;
  std::shared_ptr<query::TableSource> excluded_;
  std::optional<RowUpdate> update_;
};

// Adds the rows of a query to a table.
class Inserter {
 public:
  // The query's outputs go to `targets`. `conflicts` may be null.
  Inserter(RowStore& store, const Targets& targets, ConflictClause* conflicts,
           query::Context context, const RunningQuery& query)
      : store_(store),
        shape_(store.shape()),
        targets_(targets),
        conflicts_(conflicts),
        context_(std::move(context)),
        query_(query),
        generates_keys_(shape_.has_generated_key() &&
                        std::ranges::count(targets.places(), shape_.key().front()) == 0) {}

  int64_t Run(const BoundQuery& rows, bool in_batches) {
    if (conflicts_ != nullptr) conflicts_->Prepare(context_);
    BatchMeter meter(store_, in_batches);
    const query::OperatorPtr input = rows.plan->Open(context_);
    for (RowBatch batch; input->Next(batch);) {
      for (size_t at = 0; at < batch.size; ++at) {
        const size_t bytes_before = arena_.bytes();
        std::vector<Datum>& row = pending_.emplace_back(targets_.width());
        for (size_t place = 0; place < rows.outputs.size(); ++place) {
          const auto& [slot, type] = rows.outputs[place].column;
          row[targets_.places()[place]] = CopyTo(arena_, type.kind, batch.columns[slot][at]);
        }
        if (meter.Add(arena_.bytes() - bytes_before + row.size() * sizeof(Datum))) Commit();
      }
    }
    Commit();
    return changed_;
  }

 private:
  void Commit() {
    if (pending_.empty()) return;
    keys_.clear();
    int64_t next_key = generates_keys_ ? store_.GenerateKeys(pending_.size()) : 0;
    for (std::vector<Datum>& row : pending_) {
      if (generates_keys_) row[shape_.key().front()] = Datum::OfInteger(next_key++);
      keys_.push_back(shape_.EncodeKey(row));
    }
    int64_t count = 0;
    store_.Edit(keys_, [&](RowTransaction& txn) {
      count = 0;
      for (size_t at = 0; at < pending_.size(); ++at)
        count += Insert(keys_[at], pending_[at], txn) ? 1 : 0;
    });
    pending_.clear();
    arena_.Clear();
    changed_ += count;
    query_.AddRows(count);
  }

  // Returns whether it has changed a row.
  bool Insert(std::string key, std::vector<Datum>& row, RowTransaction& txn) {
    ThrowIfStopped(context_.read.stop);
    if (generates_keys_) {
      // Another process may have taken the number. The row keeps its new one for the next attempt.
      for (key = shape_.EncodeKey(row); !txn.Get(key).empty(); key = shape_.EncodeKey(row)) {
        row[shape_.key().front()] = Datum::OfInteger(store_.GenerateKeys(1));
      }
    }
    if (const std::optional<std::string> other =
            conflicts_ != nullptr ? conflicts_->Find(key, row, txn) : std::nullopt) {
      return conflicts_->Resolve(*other, key, row, txn, context_);
    }
    if (!txn.Get(key).empty()) throw RepeatedKey(shape_, key);
    if (!shape_.is_typed() &&
        std::all_of(row.begin() + 1, row.end(), std::mem_fn(&Datum::is_null))) {
      throw Error(Code::kConstraintViolation,
                  fmt::format("the row {} has no value, and a table of families keeps no such row",
                              Quoted(key)));
    }
    targets_.Put(txn, key, row, {});
    return true;
  }

  RowStore& store_;
  const TableShape& shape_;
  const Targets& targets_;
  ConflictClause* const conflicts_;
  query::Context context_;
  const RunningQuery& query_;
  const bool generates_keys_;
  std::vector<std::vector<Datum>> pending_;
  std::vector<std::string> keys_;
  Arena arena_;
  int64_t changed_ = 0;
};

// Whether HQL would read the tuple as a cell of the table: (['time',] 'row', 'column', 'value').
bool ReadsAsCell(std::span<const Expr> tuple, const TableShape& shape) {
  const auto is_string = [](const Expr& value) {
    return value.source.starts_with('\'') || value.source.starts_with('"');
  };
  if ((tuple.size() != 3 && tuple.size() != 4) || !std::ranges::all_of(tuple, is_string))
    return false;
  const Expr& column = tuple[tuple.size() - 2];
  const std::string& name = column.kind == Expr::Kind::kLiteral ? column.literal.text : column.name;
  return shape.Find(name.substr(0, name.find(':'))).has_value();
}

void CheckWidth(size_t values, size_t columns, const Binder& binder, std::string_view at) {
  if (values != columns)
    binder.Fail(Code::kInvalidArgument, at,
                fmt::format("{} values are given for {} columns", values, columns));
}

// Each value takes the type of its column by itself, so the rows need not agree with each other.
BoundQuery BindTuples(const Insert& insert, const TableShape& shape, const Targets& targets,
                      Binder& binder) {
  const std::vector<size_t>& places = targets.places();
  BoundQuery bound;
  std::vector<query::Column> columns;
  for (const size_t place : places) {
    columns.push_back({binder.NewSlot(), targets.TypeAt(place)});
    bound.outputs.push_back({.column = columns.back()});
  }
  const Scope scope(binder, nullptr);
  const CommonTables named{insert.rows.with};
  const ExprBinder in{scope, "VALUES", &named};
  std::vector<std::vector<ExprPtr>> rows;
  for (const std::vector<Expr>& tuple : insert.rows.selects.front().values) {
    if (insert.columns.empty() && ReadsAsCell(tuple, shape)) {
      binder.Fail(
          Code::kInvalidArgument, tuple.front().source,
          "this may be meant as a cell: list the columns of a row, or say INSERT CELLS INTO");
    }
    CheckWidth(tuple.size(), places.size(), binder, tuple.front().source);
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (size_t at = 0; at < tuple.size(); ++at)
      row.push_back(
          targets.ValueFor(places[at], in.BindValue(tuple[at]), binder, tuple[at].source));
  }
  bound.plan = query::Values(std::move(columns), std::move(rows));
  return bound;
}

BoundQuery BindRows(const Insert& insert, const TableShape& shape, const Targets& targets,
                    Binder& binder) {
  const std::vector<size_t>& places = targets.places();
  const Query& rows = insert.rows;
  const Select& first = rows.selects.front();
  if (rows.selects.size() == 1 && !first.values.empty() && rows.order_by.empty() && !rows.limit &&
      !rows.offset) {
    return BindTuples(insert, shape, targets, binder);
  }
  BoundQuery bound = BindQuery(rows, binder);
  CheckWidth(bound.outputs.size(), places.size(), binder, first.source);
  std::vector<query::Assignment> assignments;
  for (size_t at = 0; at < places.size(); ++at) {
    assignments.push_back({binder.NewSlot(), targets.ValueFor(places[at], bound.outputs[at].Value(),
                                                              binder, first.source)});
    bound.outputs[at].column = assignments.back().column();
  }
  bound.plan = query::Project(bound.plan, std::move(assignments));
  return bound;
}

}  // namespace

int64_t Run(const Insert& insert, const Execution& run) {
  const std::shared_ptr<RowStore> store = run.binder.OpenTable(insert.table).store;
  const TableShape& shape = store->shape();
  const Targets columns = insert.columns.empty() ? Targets(shape, run.binder, insert.table.source)
                                                 : Targets(insert.columns, shape, run.binder);
  const BoundQuery rows = BindRows(insert, shape, columns, run.binder);
  std::optional<ConflictClause> conflicts;
  if (insert.on_conflict) conflicts.emplace(*insert.on_conflict, store, insert.table, run.binder);
  return Inserter(*store, columns, conflicts ? &*conflicts : nullptr, run.binder.NewContext(),
                  *run.query)
      .Run(rows, insert.in_batches);
}

// The rows are committed in batches, so there is no limit to them. A failure drops the table again.
int64_t Run(const CreateTableAs& create, const Execution& run) {
  const BoundQuery rows = WithColumnTypes(BindQuery(create.rows, run.binder), run.binder);
  Schema schema;
  for (const Output& output : rows.outputs)
    schema.families.push_back({.name = output.name, .type = output.column.type});
  query::Context context = run.binder.NewContext();
  const std::string path = JoinPath(run.current_namespace, create.table.text);
  std::shared_ptr<Table> table;
  IgnoringIf(create.if_not_exists, Code::kTableExists,
             [&] { table = run.database.CreateTable(path, schema); });
  if (!table) return 0;
  try {
    const std::shared_ptr<RowStore> store = table->OpenRowStore();
    const Targets columns(store->shape(), run.binder, create.table.source);
    return Inserter(*store, columns, nullptr, std::move(context), *run.query)
        .Run(rows, /*in_batches=*/true);
  } catch (...) {
    run.database.DropTable(table->Path());
    throw;
  }
}

}  // namespace colonnade::sql
