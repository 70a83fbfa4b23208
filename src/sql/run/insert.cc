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

// Returns the columns that an INSERT without a list fills: all but a generated key.
std::vector<size_t> DeclaredColumns(const TableShape& shape) {
  std::vector<size_t> positions;
  for (size_t position = 0; position < shape.columns().size(); ++position) {
    if (!shape.has_generated_key() || position != shape.key().front())
      positions.push_back(position);
  }
  return positions;
}

// What ON CONFLICT does about a row that has the key, or the unique values, of one that exists.
class ConflictClause {
 public:
  ConflictClause(const OnConflict& clause, const std::shared_ptr<RowStore>& store,
                 const Name& table, Binder& binder)
      : shape_(store->shape()), scope_(binder, nullptr) {
    std::vector<size_t> target = PositionsOf(clause.columns, shape_, binder);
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
  bool Resolve(const std::string& key, std::span<const Datum> proposed, RowTransaction& txn,
               query::Context& context) {
    const std::span<const Datum> row = update_ ? txn.Get(key) : std::span<const Datum>();
    if (row.empty()) return false;
    update_->Load(*existing_, row, context);
    update_->Load(*excluded_, proposed, context);
    Arena arena;
    const std::optional<std::vector<Datum>> updated = update_->Apply(row, context, arena);
    if (!updated) return false;
    if (shape_.EncodeKey(*updated) != key)
      throw Error(Code::kNotImplemented, "DO UPDATE cannot change the primary key");
    txn.Put(key, *updated, update_->columns());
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
  // `columns` are the positions that the query's outputs go to. `conflicts` may be null.
  Inserter(RowStore& store, std::vector<size_t> columns, ConflictClause* conflicts,
           query::Context context, const RunningQuery& query)
      : store_(store),
        shape_(store.shape()),
        columns_(std::move(columns)),
        conflicts_(conflicts),
        context_(std::move(context)),
        query_(query),
        generates_keys_(shape_.has_generated_key() &&
                        std::ranges::count(columns_, shape_.key().front()) == 0) {}

  int64_t Run(const BoundQuery& rows, bool in_batches) {
    if (conflicts_ != nullptr) conflicts_->Prepare(context_);
    BatchMeter meter(store_, in_batches);
    const query::OperatorPtr input = rows.plan->Open(context_);
    for (RowBatch batch; input->Next(batch);) {
      for (size_t at = 0; at < batch.size; ++at) {
        const size_t bytes_before = arena_.bytes();
        std::vector<Datum>& row = pending_.emplace_back(shape_.columns().size());
        for (size_t place = 0; place < columns_.size(); ++place) {
          const auto& [slot, type] = rows.outputs[place].column;
          row[columns_[place]] = CopyTo(arena_, type.kind, batch.columns[slot][at]);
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
      return conflicts_->Resolve(*other, row, txn, context_);
    }
    if (!txn.Get(key).empty()) throw RepeatedKey(shape_, key);
    txn.Put(key, row, {});
    return true;
  }

  RowStore& store_;
  const TableShape& shape_;
  const std::vector<size_t> columns_;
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
BoundQuery BindTuples(const Insert& insert, const TableShape& shape,
                      std::span<const size_t> positions, Binder& binder) {
  BoundQuery bound;
  std::vector<query::Column> columns;
  for (const size_t position : positions) {
    columns.push_back({binder.NewSlot(), shape.columns()[position].type});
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
    CheckWidth(tuple.size(), positions.size(), binder, tuple.front().source);
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (size_t at = 0; at < tuple.size(); ++at)
      row.push_back(
          ForColumn(in.BindValue(tuple[at]), shape, positions[at], binder, tuple[at].source));
  }
  bound.plan = query::Values(std::move(columns), std::move(rows));
  return bound;
}

BoundQuery BindRows(const Insert& insert, const TableShape& shape,
                    std::span<const size_t> positions, Binder& binder) {
  const Query& rows = insert.rows;
  const Select& first = rows.selects.front();
  if (rows.selects.size() == 1 && !first.values.empty() && rows.order_by.empty() && !rows.limit &&
      !rows.offset) {
    return BindTuples(insert, shape, positions, binder);
  }
  BoundQuery bound = BindQuery(rows, binder);
  CheckWidth(bound.outputs.size(), positions.size(), binder, first.source);
  std::vector<query::Assignment> assignments;
  for (size_t at = 0; at < positions.size(); ++at) {
    assignments.push_back({binder.NewSlot(), ForColumn(bound.outputs[at].Value(), shape,
                                                       positions[at], binder, first.source)});
    bound.outputs[at].column = assignments.back().column();
  }
  bound.plan = query::Project(bound.plan, std::move(assignments));
  return bound;
}

}  // namespace

int64_t Run(const Insert& insert, const Execution& run) {
  const std::shared_ptr<RowStore> store = run.binder.OpenTable(insert.table);
  const TableShape& shape = store->shape();
  const std::vector<size_t> columns = insert.columns.empty()
                                          ? DeclaredColumns(shape)
                                          : PositionsOf(insert.columns, shape, run.binder);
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
    return Inserter(*store, DeclaredColumns(store->shape()), nullptr, std::move(context),
                    *run.query)
        .Run(rows, /*in_batches=*/true);
  } catch (...) {
    run.database.DropTable(table->Path());
    throw;
  }
}

}  // namespace colonnade::sql
