#include "table/query/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <stop_token>

#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/filtering.h"
#include "colonnade/stages/transforming.h"
#include "exec/paging.h"
#include "exec/stoppable.h"
#include "model/query_rules.h"
#include "model/query_text.h"
#include "table/query/cell_fetch.h"
#include "table/query/grouping.h"
#include "table/query/join_plan.h"
#include "table/query/page.h"
#include "table/read/row_count.h"
#include "table/read/scan.h"

namespace colonnade {
namespace {

// Fills in the summary when its source has ended.
template <class Row>
class Summarising final : public stages::Forwarding<Row> {
 public:
  Summarising(BatchIteratorPtr<Row> source, ResultPage page, std::shared_ptr<ReadMeter> meter,
              std::shared_ptr<QuerySummary> summary)
      : stages::Forwarding<Row>(std::move(source)),
        page_(std::move(page)),
        meter_(std::move(meter)),
        summary_(std::move(summary)) {}

 private:
  bool DoMoveNext() override {
    if (this->source().MoveNext()) return true;
    if (this->source().AllLoaded()) {
      page_.Summarise(*summary_);
      summary_->counters = meter_->Read();
    }
    return false;
  }

  const ResultPage page_;
  const std::shared_ptr<ReadMeter> meter_;
  const std::shared_ptr<QuerySummary> summary_;
};

class Planner {
 public:
  Planner(const QueryInput& input, const RowQuery& query)
      : input_(input),
        query_(query),
        context_{input.workspace, !query.do_not_cache},
        pass_on_stop_(input.stop, [this] { context_.stop.request_stop(); }),
        patterns_(std::make_shared<PatternCompiler>(input.stop)),
        left_(input.table->layout, patterns_),
        right_((input.joined ? input.joined : input.table)->layout, patterns_),
        page_(query, ResultOrder(),
              fmt::format("{} {}", left_.layout().record().id, right_.layout().record().id)) {}

  PlannedQuery<CellView> Cells() {
    if (WantsEveryRow()) return EveryRow();
    const Layout& layout = left_.layout();
    std::vector<CellFilter::Column> columns;
    for (const ColumnSelector& column : query_.columns) {
      columns.push_back({&layout.GetFamily(column.family, Code::kUnknownFamily),
                         patterns_->Compile(column.qualifier)});
    }
    // Every row that is listed has a cell, but perhaps not one of these.
    const bool may_lack_cells = !columns.empty() || query_.start_time || query_.end_time;
    const auto cells = std::make_shared<WantedCells>(
        layout, columns.empty() ? CellFilter::AllColumns(layout) : columns, query_.versions,
        query_.start_time, query_.end_time);
    const RowSource source(context_, input_.table, query_.where, page_.window());
    const bool is_copied = cells->UseCopiesOf(source.copies());
    Pipeline rows = source.Start(left_, may_lack_cells ? cells : nullptr);
    page_.Cut(rows, context_);

    const std::vector<Path>& paths = source.access().paths;
    const bool is_scan = paths.size() == 1 && !paths[0].reader;
    const bool is_in_order = source.access().Gives(page_.window().order);
    const CellFetch fetch{
        .view = input_.table,
        .cells = cells,
        .is_sweep = is_scan && is_in_order && !paths[0].reverse && !query_.before &&
                    !std::ranges::all_of(paths[0].rows, &KeyRange::IsWithinOneRow),
        .counts_rows =
            !is_scan && is_in_order && !may_lack_cells && source.filter().operands.empty()};
    const std::string stage = fmt::format("{} {}", is_copied ? "Copies of" : "Fetch",
                                          columns.empty() ? "*" : ToText(query_.columns));
    return Finish(FetchCells(std::move(rows.records), fetch, query_, context_),
                  Above(stage, {rows.text}));
  }

  PlannedQuery<ResultLine> Lines() {
    Pipeline lines = IsGrouped(query_) ? Groups() : query_.join ? Pairs() : Rows();
    page_.Cut(lines, context_);
    const size_t right_start = left_.size();
    auto project = [fields = fields_, tuple = Tuple{right_start},
                    line = ResultLine()](const Record& record) mutable -> const ResultLine& {
      UnpackFields(record.fields, tuple.fields);
      line.fields.clear();
      for (const FieldRef field : fields) line.fields.push_back(tuple[field]);
      return line;
    };
    return Finish(stages::Transform(std::move(lines.records), std::move(project)),
                  Above("Fields " + ToText(query_.fields), {lines.text}));
  }

 private:
  Shapes shapes() { return {&left_, &right_}; }

  bool WantsEveryRow() const {
    return query_.where == Condition() && query_.order_by.empty() && !query_.after &&
           !query_.before && query_.offset == 0 && query_.limit == 0 && query_.cell_offset == 0 &&
           query_.cell_limit == 0;
  }

  // With no rows to choose, listing them first would only read the table twice.
  PlannedQuery<CellView> EveryRow() const {
    const ScanSpec spec{.columns = query_.columns,
                        .start_time = query_.start_time,
                        .end_time = query_.end_time,
                        .versions = query_.versions,
                        .cell_limit_per_family = query_.cell_limit_per_family,
                        .do_not_cache = query_.do_not_cache};
    const auto count = [meter = context_.meter, row_number = stages::GroupCounter(&CellView::row)](
                           const CellView& cell) mutable {
      meter->rows_fetched.store(row_number(cell), std::memory_order_relaxed);
      return true;
    };
    auto cells = StartScan(std::make_shared<ScanPlan>(input_.table, spec, 0, input_.stop),
                           query_.keys_only, {});
    return Finish(stages::Filter(std::move(cells), count),
                  {"Scan " + (spec.columns.empty() ? "*" : ToText(spec.columns)) + " in one pass"});
  }

  // Returns the sort keys and the tie-breaks, which leave no two lines equal.
  Order ResultOrder() {
    Order order = query_.order_by;
    const bool descending = !order.empty() && order.back().descending;
    if (IsGrouped(query_)) {
      for (const Term& term : query_.group_by) order.push_back({term, false, descending});
    } else if (query_.join) {
      for (const Side side : {Side::kLeft, Side::kRight}) {
        order.push_back({Term::Row(side), false, descending});
      }
    } else {
      order = EndingWithRow(std::move(order));
    }
    for (SortKey& key : order) {
      if (key.term.kind != Term::Kind::kValue) {
        key.numeric |= key.term.is_total();
      } else {
        key.numeric |= shapes()[key.term.side]
                           .layout()
                           .GetFamily(key.term.column.family, Code::kUnknownFamily)
                           .is_counter;
      }
    }
    if (!IsGrouped(query_) && !query_.join && !query_.order_by.empty()) DropConstantKeys(order);
    return order;
  }

  // Drops the sort keys that the condition leaves one value. An index need not be sorted by those.
  void DropConstantKeys(Order& order) const {
    const Condition where = Simplified(query_.where);
    std::set<Term, TermLess> equal_to_string;
    std::set<Term, TermLess> equal_to_number;
    for (const Condition* test : ConjunctsOf(where)) {
      const auto& [family, qualifier] = test->column;
      if (test->literals.size() == 1 &&
          *test == (Where(family, qualifier.text) == test->literals[0])) {
        (test->literals[0].is_number ? equal_to_number : equal_to_string)
            .insert(Term::Value(family, qualifier.text));
      }
    }
    std::erase_if(order, [&](const SortKey& key) {
      return equal_to_string.contains(key.term) ||
             (key.numeric && equal_to_number.contains(key.term));
    });
  }

  Pipeline Rows() {
    for (const Term& term : query_.fields) fields_.push_back(shapes().Bind(term));
    return RowSource(context_, input_.table, query_.where, page_.window()).Start(left_);
  }

  Pipeline Pairs() {
    const Window& window = page_.window();
    for (const Term& term : query_.fields) fields_.push_back(shapes().Bind(term));
    KeyMaker key;
    for (const SortKey& part : window.order) key.Add(shapes().Bind(part.term), part);
    const bool wants_row_order =
        window.order == Order{{Term::Row(Side::kLeft)}, {Term::Row(Side::kRight)}};
    JoinPlan join = PlanJoin(context_, input_.table, input_.joined, query_, shapes(),
                             wants_row_order ? window.from.substr(0, PartSize(window.from)) : "");
    join.pipeline.records =
        WithKeys(std::move(join.pipeline.records), std::move(key), left_.size());
    if (!wants_row_order || !join.is_in_row_order) AddSort(join.pipeline, window, context_);
    return std::move(join.pipeline);
  }

  Pipeline Groups() {
    Grouping grouping;
    std::vector<Term> terms = query_.group_by;  // The fields of a group.
    std::map<Term, size_t, TermLess> places;    // In `terms`.
    for (const Term& term : terms) {
      places.try_emplace(term, grouping.by.size());
      grouping.by.push_back(shapes().Bind(term));
    }
    const auto field_of = [&](const Term& term) {
      const auto [place, is_new] = places.try_emplace(term, terms.size());
      if (is_new) {
        terms.push_back(term);
        grouping.totals.push_back({term.kind, shapes().Bind(term)});
      }
      return FieldRef{Side::kLeft, place->second};
    };
    for (const Term& term : query_.fields) fields_.push_back(field_of(term));
    KeyMaker key;
    for (const SortKey& part : page_.window().order) key.Add(field_of(part.term), part);

    Pipeline groups;
    if (query_.join) {
      groups = PlanJoin(context_, input_.table, input_.joined, query_, shapes(), "").pipeline;
    } else {
      const RowSource source(context_, input_.table, query_.where, {});
      if (terms == std::vector{Term::CountRows()} && IsPlainScan(source)) {
        return Counted(source.access().paths[0]);
      }
      groups = source.Start(left_);
    }
    grouping.right_start = left_.size();
    groups.Add(query_.group_by.empty() ? "Totals" : "Group by " + ToText(query_.group_by),
               [&](Records rows) {
                 return WithKeys(Group(std::move(rows), grouping, context_.workspace), key, 0);
               });
    if (!query_.group_by.empty()) AddSort(groups, page_.window(), context_);
    return groups;
  }

  static bool IsPlainScan(const RowSource& source) {
    const std::vector<Path>& paths = source.access().paths;
    return paths.size() == 1 && !paths[0].reader && source.filter().operands.empty();
  }

  Pipeline Counted(const Path& scan) const {
    const auto count = [plan = std::make_shared<const ScanPlan>(
                            input_.table, ScanSpec{.do_not_cache = query_.do_not_cache}, 0),
                        ranges = scan.rows, shards = input_.shards(), meter = context_.meter](
                           int /*page*/, RecordBatch& batch, const std::stop_token& stop) {
      meter->rows_fetched = CountRows(*plan, ranges, shards, stop);
      std::string fields;
      PackField(std::to_string(meter->rows_fetched), fields);
      batch.push_back({.fields = fields});
      return std::optional<int>();
    };
    return {stages::Page<RecordBatch>(0, count, /*repeatable=*/false),
            Above("Count the splits in parallel", {scan.text})};
  }

  template <class Row>
  PlannedQuery<Row> Finish(BatchIteratorPtr<Row> rows, PlanText text) const {
    const auto summary = std::make_shared<QuerySummary>();
    rows = std::make_unique<Summarising<Row>>(std::move(rows), page_, context_.meter, summary);
    return {Selection<Row>(stages::Stoppable(std::move(rows), input_.stop), summary),
            std::move(text)};
  }

  const QueryInput& input_;
  const RowQuery& query_;
  QueryContext context_;
  // While the query is planned there is no stage yet through which a kill could reach the context.
  const std::stop_callback<std::function<void()>> pass_on_stop_;
  const std::shared_ptr<PatternCompiler> patterns_;
  RowShape left_;
  RowShape right_;
  const ResultPage page_;
  std::vector<FieldRef> fields_;  // Of a line.
};

}  // namespace

PlannedQuery<CellView> PlanCells(const QueryInput& input, const RowQuery& query) {
  CheckQueryShape(query, /*of_lines=*/false);
  return Planner(input, query).Cells();
}

PlannedQuery<ResultLine> PlanLines(const QueryInput& input, const RowQuery& query) {
  CheckQueryShape(query, /*of_lines=*/true);
  return Planner(input, query).Lines();
}

}  // namespace colonnade
