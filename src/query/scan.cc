#include "query/scan.h"

#include <algorithm>
#include <set>

#include "exec/task.h"
#include "query/cast.h"
#include "query/pushdown.h"

namespace colonnade::query {
namespace {

using Kind = StoredColumn::Kind;

// Returns the column of the table that the expression is, perhaps read as a number, or null.
const StoredColumn* ColumnOf(const Expr& value, const TableSource& table) {
  const Expr* const argument = ArgumentOfNumeric(value);
  const Expr& column = argument != nullptr ? *argument : value;
  const auto found = column.kind == Expr::Kind::kColumn ? table.columns().find(column.slot)
                                                        : table.columns().end();
  return found == table.columns().end() ? nullptr : &found->second;
}

bool IsRowKey(const StoredColumn& column, const TableShape& shape) {
  return column.kind == Kind::kRowKey ||
         (column.kind == Kind::kValue && shape.columns()[column.position].id == 0);
}

std::optional<Subject> SubjectOf(const StoredColumn& column, const TableShape& shape) {
  if (IsRowKey(column, shape)) return Subject{Where::Row()};
  if (column.kind != Kind::kValue && column.kind != Kind::kAnyMatch) return std::nullopt;
  return Subject{
      {shape.columns()[column.position].name, column.qualifier}, column.cell, column.implied};
}

// Yields what an access reads.
class ReadPlan final : public Plan {
 public:
  ReadPlan(const TableSource& table, std::vector<Column> columns, std::unique_ptr<RowAccess> access)
      : Plan(std::move(columns)), table_(table), access_(std::move(access)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& /*context*/) const override {
    std::vector<std::string> lines = {"Read " + table_.name()};
    for (const std::string& line : access_->Explain(StoredColumns())) lines.push_back("  " + line);
    return lines;
  }

 private:
  class Run final : public Operator {
   public:
    Run(const ReadPlan& plan, const Context& context)
        : plan_(plan), context_(context), reader_(plan.access_->Open(plan.StoredColumns())) {}

    bool Next(RowBatch& batch) override {
      if (!reader_->Next(read_)) return false;
      ResetBatch({}, context_, batch);
      batch.size = read_.size;
      for (size_t at = 0; at < read_.columns.size(); ++at)
        batch.columns[plan_.columns()[at].slot].swap(read_.columns[at]);
      return true;
    }

   private:
    const ReadPlan& plan_;
    const Context& context_;
    const std::unique_ptr<RowReader> reader_;
    RowBatch read_;
  };

  std::vector<StoredColumn> StoredColumns() const {
    std::vector<StoredColumn> stored;
    stored.reserve(columns().size());
    for (const Column& column : columns()) stored.push_back(table_.columns().at(column.slot));
    return stored;
  }

  const TableSource& table_;
  const std::unique_ptr<RowAccess> access_;
};

class ScanPlan final : public Plan {
 public:
  ScanPlan(TableSourcePtr table, std::vector<Column> columns, std::vector<ExprPtr> conjuncts,
           Window window)
      : Plan(std::move(columns)),
        table_(std::move(table)),
        conjuncts_(std::move(conjuncts)),
        window_(std::move(window)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    return Choose(context)->Explain(context);
  }

 private:
  class Run final : public Operator {
   public:
    Run(const ScanPlan& plan, Context& context) : plan_(plan), context_(context) {}

    bool Next(RowBatch& batch) override {
      // A join opens both of its inputs, and a reader holds buffers from the start.
      if (!chosen_) {
        chosen_ = plan_.Choose(context_);
        input_ = chosen_->Open(context_);
      }
      return input_->Next(batch);
    }

   private:
    const ScanPlan& plan_;
    Context& context_;
    PlanPtr chosen_;
    OperatorPtr input_;
  };

  // Returns the window's order as the table takes it, or none if it is not one of columns.
  std::vector<RowRead::SortColumn> SortColumns() const {
    std::vector<RowRead::SortColumn> order;
    for (const auto& [value, descending, nulls_first] : window_.order) {
      const StoredColumn* const column = ColumnOf(*value, *table_);
      if (column == nullptr || nulls_first == descending) return {};
      const bool is_numeric = value->kind != Expr::Kind::kColumn;
      order.push_back({*column, is_numeric, descending,
                       window_.from.empty() ? std::nullopt
                                            : std::optional(window_.from[order.size()]->constant)});
    }
    return order;
  }

  PlanPtr Choose(const Context& context) const {
    RowRead read{.order = SortColumns(), .times = table_->times, .cells = table_->cells};
    const bool asks_for_order = read.order.size() == window_.order.size();
    // The row of the token is read too.
    if (asks_for_order && window_.count != 0)
      read.rows_needed = window_.count + (window_.from.empty() ? 0 : 1);
    const auto subject_of = [&](Slot slot) {
      ThrowIfStopped(context.read.stop);
      return SubjectOf(table_->columns().at(slot), table_->shape());
    };
    std::vector<bool> is_exact;
    for (const ExprPtr& conjunct : conjuncts_) {
      Pushdown pushed = PushDown(*conjunct, subject_of);
      read.conjuncts.push_back(std::move(pushed.condition));
      is_exact.push_back(pushed.is_exact);
    }
    std::unique_ptr<RowAccess> access = table_->store()->Choose(read, context.read);

    std::vector<ExprPtr> rest;
    for (size_t at = 0; at < conjuncts_.size(); ++at) {
      if (!is_exact[at] || !access->Serves(at)) rest.push_back(conjuncts_[at]);
    }
    const bool has_order = asks_for_order && access->has_order();
    PlanPtr rows = std::make_shared<ReadPlan>(*table_, ColumnsFor(rest), std::move(access));
    rows = Filter(std::move(rows), AllOf(std::move(rest)));
    return has_order ? From(std::move(rows), window_) : Sort(std::move(rows), window_);
  }

  // Returns the plan's columns, and any others that the tests read.
  std::vector<Column> ColumnsFor(std::span<const ExprPtr> tests) const {
    std::vector<Column> all = columns();
    if (tests.empty()) return all;
    std::set<Slot> known;
    for (const Column& column : all) known.insert(column.slot);
    for (const ExprPtr& test : tests) {
      ForEachColumn(*test, [&](const Expr& column) {
        if (known.insert(column.slot).second) all.push_back({column.slot, column.type});
      });
    }
    return all;
  }

  const TableSourcePtr table_;
  const std::vector<ExprPtr> conjuncts_;
  const Window window_;
};

}  // namespace

PlanPtr Scan(TableSourcePtr table, std::vector<Column> columns, std::vector<ExprPtr> conjuncts,
             Window window) {
  const bool has_no_rows = std::ranges::any_of(conjuncts, [](const ExprPtr& conjunct) {
    return conjunct->is_constant() && !conjunct->constant.boolean();
  });
  if (has_no_rows) return Values(std::move(columns), {});
  return std::make_shared<ScanPlan>(std::move(table), std::move(columns), std::move(conjuncts),
                                    std::move(window));
}

bool CanLookUp(const TableSource& table, const Expr& value) {
  const StoredColumn* const column = ColumnOf(value, table);
  if (column == nullptr) return false;
  const bool is_numeric = value.kind != Expr::Kind::kColumn;
  if (IsRowKey(*column, table.shape())) return !is_numeric;
  if (is_numeric && !IsString(ArgumentOfNumeric(value)->type.kind)) return false;
  if (column->kind != Kind::kValue || column->cell.encoding == Encoding::kUnscaled) return false;
  const Family& family = table.shape().columns()[column->position];
  const IndexedColumn wanted{{family.name, column->qualifier.text},
                             is_numeric || IsStoredAsNumber(column->cell)};
  if (family.key_position == 1 || (family.value_index && !wanted.numeric)) return true;
  return !table.times.is_bounded() &&
         std::ranges::any_of(table.store()->indexes(), [&wanted](const IndexDefinition& index) {
           return !index.columns.empty() && index.columns.front() == wanted;
         });
}

}  // namespace colonnade::query
