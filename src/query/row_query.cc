#include "query/row_query.h"

#include <fmt/core.h>

#include <map>

#include "api/pattern_compiler.h"
#include "colonnade/batch_source.h"
#include "exec/reading_producer.h"
#include "model/query_rules.h"
#include "model/query_text.h"
#include "model/text.h"
#include "query/cast.h"
#include "query/functions.h"
#include "query/operations.h"
#include "query/planner.h"
#include "query/results.h"

namespace colonnade::query {
namespace {

ExprPtr Truth(bool truth) { return Constant({TypeKind::kBoolean}, Datum::OfBoolean(truth)); }

// All of a query that decides its rows and their order.
std::string ScopeOf(const RowQueryInput& input, const RowQuery& query) {
  std::string scope = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", input.table->id(),
                                  ToText(query.columns), ToText(query.fields), ToText(query.where),
                                  ToText(query.group_by), ToText(query.order_by));
  if (const std::optional<TableJoin>& join = query.join) {
    scope +=
        fmt::format("\n{} {} {} {}", input.joined->id(), static_cast<int>(join->kind),
                    join->left ? ToText(*join->left) : "", join->right ? ToText(*join->right) : "");
  }
  return scope;
}

// Binds the parts of one query, and plans it.
class Lowering {
 public:
  Lowering(const RowQueryInput& input, const RowQuery& query, bool of_lines)
      : input_(input), query_(query), patterns_(input.options.stop) {
    CheckQueryShape(query, of_lines);
    tables_.push_back(std::make_shared<TableSource>(input.table, "the table", slots_));
    if (query.join)
      tables_.push_back(std::make_shared<TableSource>(input.joined, "the joined table", slots_));
  }

  CellQuery Cells() {
    for (const auto& [family, qualifier] : query_.columns) {
      PositionOf(Side::kLeft, family);
      patterns_.Compile(qualifier);
    }
    tables_[0]->cells =
        std::make_shared<const CellChoice>(CellChoice{query_.columns,
                                                      {query_.start_time, query_.end_time},
                                                      query_.versions,
                                                      query_.cell_limit_per_family,
                                                      query_.keys_only});
    return {
        tables_[0], WhereClause(), OrderBy(), Requested(), {query_.cell_offset, query_.cell_limit}};
  }

  // Returns the plan, and sets a column for each field.
  PlanPtr Lines(std::vector<Column>& columns) {
    const ExprPtr where = WhereClause();
    const Source source = From();
    std::vector<ExprPtr> distinct;  // No two lines agree in all of these.
    for (const Term& term : query_.group_by) {
      const auto [group, is_new] = of_groups_.try_emplace(term);
      if (!is_new) continue;
      keys_.push_back({slots_.New(), ValueInRow(term)});
      distinct.push_back(group->second = ColumnExpr(keys_.back().column(), ToText(term)));
    }
    for (size_t side = 0; !is_grouped_ && side < tables_.size(); ++side)
      distinct.push_back(ValueInRow(Term::Row(static_cast<Side>(side))));
    std::vector<ExprPtr> fields;
    for (const Term& term : query_.fields) {
      fields.push_back(ValueOf(term));
      columns.push_back({fields.back()->slot, fields.back()->type});
    }
    std::vector<OrderKey> order = OrderBy();
    BreakTies(distinct, order);
    const Page page(std::move(order), Requested());
    return page.Cut(is_grouped_ ? Sort(PlanGroups(source, where, keys_, totals_), page.window())
                                : PlanSource(source, where, fields, page.window()));
  }

  // REQUIRES: the query has been planned.
  Launch NewLaunch() const {
    auto running = std::make_shared<RunningQuery>(input_.options.stop);
    Workspace workspace = input_.table->workspace();
    if (query_.join && is_grouped_) workspace.memory_bytes = workspace.memory_bytes * 2 / 3;
    Context context =
        NewContext(slots_.count(), input_.options.snapshot, running->stop(), std::move(workspace));
    context.read.fill_cache = !query_.do_not_cache;
    return {std::move(context), std::move(running)};
  }

 private:
  TableSource& TableAt(Side side) const { return *tables_[static_cast<size_t>(side)]; }

  size_t PositionOf(Side side, const std::string& family) const {
    if (const std::optional<size_t> position = TableAt(side).shape().Find(family)) return *position;
    throw Error(Code::kUnknownFamily, fmt::format("unknown column family {}", Quoted(family)));
  }

  ExprPtr ValueInRow(const Term& term) {
    if (term.kind == Term::Kind::kRow)
      return TableAt(term.side).ValueOf({.kind = StoredColumn::Kind::kRowKey}, ToText(term));
    return TableAt(term.side).ValueOf({.position = PositionOf(term.side, term.column.family),
                                       .qualifier = Pattern::Exact(term.column.qualifier)},
                                      ToText(Term{.column = term.column, .side = term.side}));
  }

  // Returns the term's value in a line.
  ExprPtr ValueOf(const Term& term) {
    using enum AggregateFunction;
    if (!is_grouped_) return ValueInRow(term);
    ExprPtr& value = of_groups_[term];
    if (value) return value;
    constexpr AggregateFunction kOfTotal[] = {kCount, kCount, kSum, kMin, kMax, kAverage};
    const AggregateFunction function =
        kOfTotal[static_cast<size_t>(term.kind) - static_cast<size_t>(Term::Kind::kCountRows)];
    ExprPtr argument = term.kind == Term::Kind::kCountRows ? Truth(true) : ValueInRow(term);
    if (function != kCount) argument = Numeric(std::move(argument));
    AggregateCall& total = totals_.emplace_back(
        AggregateCall::Of(function, std::move(argument), /*is_distinct=*/false));
    total.result.slot = slots_.New();
    return value = ColumnExpr(total.result, ToText(term));
  }

  std::vector<OrderKey> OrderBy() {
    std::vector<OrderKey> order;
    for (const auto& [term, numeric, descending, from_end] : query_.order_by) {
      ExprPtr value = ValueOf(term);
      const bool is_counter = term.kind == Term::Kind::kValue &&
                              TableAt(term.side)
                                  .shape()
                                  .columns()[PositionOf(term.side, term.column.family)]
                                  .options.counter.value_or(false);
      if ((numeric || is_counter) && !term.is_total()) {
        value = Numeric(std::move(value));
      } else if (from_end && !term.is_total()) {
        value = Call("REVERSE", {}, {std::move(value)}, [](const Datum* text, Arena& arena) {
          return Datum::OfBytes(
              arena.Copy(std::string(text->bytes().rbegin(), text->bytes().rend())));
        });
      }
      order.push_back({std::move(value), descending, !descending});
    }
    return order;
  }

  PageRequest Requested() const {
    PageRequest page{query_.offset, query_.limit != 0 ? std::optional(query_.limit) : std::nullopt,
                     query_.after, query_.before};
    if (!page.wants_all()) page.scope = ScopeOf(input_, query_);
    return page;
  }

  Source From() {
    if (!query_.join) return {.table = tables_[0]};
    using Kind = TableJoin::Kind;
    const TableJoin& join = *query_.join;
    Source source{.inputs = {{.table = tables_[0]}, {.table = tables_[1]}}};
    if (join.kind == Kind::kCross) return source;
    const auto key_of = [this](const std::optional<ColumnName>& column, Side side) {
      return ValueInRow(column ? Term{.column = *column, .side = side} : Term::Row(side));
    };
    source.on =
        Compare(Comparison::kIn, key_of(join.left, Side::kLeft), key_of(join.right, Side::kRight));
    if (join.kind == Kind::kRight) std::swap(source.inputs[0], source.inputs[1]);
    if (join.kind != Kind::kInner)
      source.kind = join.kind == Kind::kFull ? JoinKind::kFull : JoinKind::kLeft;
    return source;
  }

  ExprPtr WhereClause() { return query_.where == Condition() ? nullptr : Bind(query_.where); }

  ExprPtr Bind(const Condition& condition) {
    ThrowIfStopped(input_.options.stop);
    using Kind = Condition::Kind;
    if (condition.kind == Kind::kRow) return Test(condition, ValueInRow(Term::Row(condition.side)));
    if (condition.kind == Kind::kColumn) {
      const auto& [family, qualifier] = condition.column;
      if (qualifier.kind == Pattern::Kind::kExact)
        return Test(condition, ValueInRow(Term::Value(family, qualifier.text, condition.side)));
      patterns_.Compile(qualifier);
      return TableAt(condition.side)
          .AnyMatch(PositionOf(condition.side, family), qualifier, {},
                    [&](const ExprPtr& value) { return Test(condition, value); });
    }
    if (condition.kind == Kind::kNot) return Not(IsTrue(Bind(condition.operands.front())));
    if (condition.operands.empty()) return Truth(condition.kind == Kind::kAnd);
    std::vector<ExprPtr> operands;
    for (const Condition& operand : condition.operands) operands.push_back(Bind(operand));
    return Connect(condition.kind == Kind::kAnd ? Expr::Kind::kAnd : Expr::Kind::kOr,
                   std::move(operands));
  }

  ExprPtr Test(const Condition& test, const ExprPtr& value) {
    if (test.comparison == Comparison::kExists) return Not(IsNull(value));
    std::vector<ExprPtr> strings;
    std::vector<ExprPtr> numbers;
    for (const Literal& literal : test.literals) {
      const DataType type{literal.is_number ? TypeKind::kUntypedNumber : TypeKind::kUntyped};
      (literal.is_number ? numbers : strings)
          .push_back(Constant(type, Datum::OfBytes(literal.text)));
    }
    if (test.comparison == Comparison::kMatches)
      return Matches(value, patterns_.Compile(Pattern::Regex(test.literals[0].text)));
    if (test.comparison >= Comparison::kStartsWith)
      return CallFunction(test.comparison == Comparison::kStartsWith ? "=^" : "=$",
                          {value, strings.front()});
    if (test.literals.size() == 1)
      return strings.empty() ? Compare(test.comparison, Numeric(value), numbers.front())
                             : Compare(test.comparison, value, strings.front());
    std::vector<ExprPtr> any;
    if (!strings.empty()) any.push_back(In(value, std::move(strings)));
    if (!numbers.empty()) any.push_back(In(Numeric(value), std::move(numbers)));
    return any.empty() ? Truth(false) : Connect(Expr::Kind::kOr, std::move(any));
  }

  const RowQueryInput& input_;
  const RowQuery& query_;
  const bool is_grouped_ = IsGrouped(query_);
  PatternCompiler patterns_;
  SlotCounter slots_;
  std::vector<TableSourcePtr> tables_;  // By side.

  std::vector<Assignment> keys_;
  std::vector<AggregateCall> totals_;
  std::map<Term, ExprPtr, TermLess> of_groups_;
};

// Lines, and the bytes that they view.
struct Lines : std::vector<ResultLine> {
  Arena arena;
};

class LineProducer final : public stages::ReadingProducer<RowBatch, Lines> {
 public:
  LineProducer(BatchIteratorPtr<RowBatch> rows, std::vector<Column> columns)
      : ReadingProducer(std::move(rows)), columns_(std::move(columns)) {}

  bool Produce(Lines& lines, std::stop_token /*stop*/) override {
    if (!WaitForNext(source())) return false;
    const RowBatch& rows = source().Current();
    lines.arena.Clear();
    lines.resize(rows.size);
    for (size_t at = 0; at < columns_.size(); ++at) {
      for (size_t row = 0; row < rows.size; ++row) {
        const Datum& value = rows.columns[at][row];
        lines[row].fields.push_back(
            value.is_null() ? std::nullopt
                            : std::optional(lines.arena.Copy(value.Text(columns_[at].type))));
      }
    }
    return true;
  }

 private:
  const std::vector<Column> columns_;
};

}  // namespace

Selection<CellView> SelectCells(const RowQueryInput& input, const RowQuery& query) {
  Lowering lowering(input, query, /*of_lines=*/false);
  const CellQuery cells = lowering.Cells();
  Launch launch = lowering.NewLaunch();
  std::shared_ptr<const QuerySummary> summary = launch.context.summary;
  return {cells.Start(std::move(launch)).Release(), std::move(summary)};
}

Selection<ResultLine> SelectLines(const RowQueryInput& input, const RowQuery& query) {
  Lowering lowering(input, query, /*of_lines=*/true);
  std::vector<Column> columns;
  PlanPtr plan = lowering.Lines(columns);
  Launch launch = lowering.NewLaunch();
  std::shared_ptr<const QuerySummary> summary = launch.context.summary;
  auto lines = std::make_unique<LineProducer>(
      ReadRows(std::move(plan), columns, std::move(launch)).Release(), columns);
  return {MakeSource(std::move(lines), {.stop = input.options.stop}), std::move(summary)};
}

std::vector<std::string> ExplainRowQuery(const RowQueryInput& input, const RowQuery& query) {
  Lowering lowering(input, query, /*of_lines=*/!query.fields.empty());
  if (query.fields.empty()) {
    const CellQuery cells = lowering.Cells();
    return cells.Explain(lowering.NewLaunch().context);
  }
  std::vector<Column> columns;
  const PlanPtr plan = lowering.Lines(columns);
  return plan->Explain(lowering.NewLaunch().context);
}

}  // namespace colonnade::query
