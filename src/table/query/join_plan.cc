#include "table/query/join_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/stages/filtering.h"
#include "model/query_text.h"
#include "table/query/join_stages.h"

namespace colonnade {
namespace {

using Kind = TableJoin::Kind;

// Makes a condition one of a single table. Returns false if it tests the other side.
bool Narrow(Condition& condition, Side side) {
  if (condition.kind >= Condition::Kind::kColumn) {
    return std::exchange(condition.side, Side::kLeft) == side;
  }
  return std::ranges::all_of(condition.operands,
                             [side](Condition& operand) { return Narrow(operand, side); });
}

class JoinPlanner {
 public:
  JoinPlanner(const QueryContext& context, const TableViewPtr& left, const TableViewPtr& right,
              const RowQuery& query, const Shapes& shapes)
      : context_(context),
        left_(left),
        right_(right),
        join_(*query.join),
        where_(Simplified(query.where)),
        shapes_(shapes) {}

  JoinPlan Plan(const std::string& from) {
    Predicate predicate(where_, shapes_);
    const size_t left_field = shapes_.Bind(TermOf(Side::kLeft)).number;
    const size_t right_field = shapes_.Bind(TermOf(Side::kRight)).number;
    sides_ = {
        {shapes_.left->size(), left_field, join_.kind == Kind::kLeft || join_.kind == Kind::kFull},
        {shapes_.right->size(), right_field,
         join_.kind == Kind::kRight || join_.kind == Kind::kFull}};
    JoinPlan plan = Pair(from);
    if (where_ == Condition()) return plan;
    plan.pipeline.Add("Filter " + ToText(where_), [&](Records pairs) {
      return stages::Filter(std::move(pairs),
                            [predicate = std::move(predicate),
                             tuple = Tuple{sides_.left.fields}](const Record& pair) mutable {
                              UnpackFields(pair.fields, tuple.fields);
                              return predicate.Holds(tuple);
                            });
    });
    return plan;
  }

 private:
  JoinPlan Pair(const std::string& from) const {
    const Order by_row = {{Term::Row()}};
    if (join_.kind == Kind::kCross) {
      Pipeline left = Rows(Side::kLeft, {by_row, from});
      Pipeline right = Rows(Side::kRight, {by_row});
      return {{CrossJoin(std::move(left.records), std::move(right.records)),
               Above("Cross join", {left.text, right.text})},
              true};
    }
    const std::string on =
        fmt::format("{} = {}", ToText(TermOf(Side::kLeft)), ToText(TermOf(Side::kRight)));
    for (const Side outer : {Side::kLeft, Side::kRight}) {
      const Side inner = Other(outer);
      const ReaderContext readers = context_.ReadersOf(ViewOf(inner));
      Term term = TermOf(inner);
      term.side = Side::kLeft;
      const std::optional<Path> lookup = LookUp(readers, term, "?");
      if (!lookup || sides_[inner].keeps_unmatched) continue;
      const bool is_in_row_order = outer == Side::kLeft && Access{{*lookup}}.Gives(by_row);
      Pipeline rows = Rows(outer, is_in_row_order ? Window{by_row, from} : Window());
      const auto recipe =
          std::make_shared<const RowRecipe>(readers, shapes_[inner], Condition(), Order(), nullptr,
                                            lookup->copies, context_.fill_cache);
      return {{LookupJoin(std::move(rows.records), outer, sides_, recipe, term),
               Above("Lookup join on " + on, {rows.text, lookup->text})},
              is_in_row_order};
    }
    Pipeline left = Rows(Side::kLeft, {});
    Pipeline right = Rows(Side::kRight, {});
    return {
        {MergeJoin(std::move(left.records), std::move(right.records), sides_, context_.workspace),
         Above("Merge join on " + on, {left.text, right.text})}};
  }

  // Returns the rows of one side, less those that the condition rules out by themselves. If the
  // other side keeps its unmatched rows, dropping one here would make another unmatched.
  Pipeline Rows(Side side, Window window) const {
    Condition own;
    for (const Condition* conjunct : ConjunctsOf(where_)) {
      Condition narrowed = *conjunct;
      if (!sides_[Other(side)].keeps_unmatched && Narrow(narrowed, side)) {
        own.operands.push_back(std::move(narrowed));
      }
    }
    return RowSource(context_, ViewOf(side), own, std::move(window)).Start(shapes_[side]);
  }

  const TableViewPtr& ViewOf(Side side) const { return side == Side::kLeft ? left_ : right_; }

  Term TermOf(Side side) const {
    const std::optional<ColumnName>& column = side == Side::kLeft ? join_.left : join_.right;
    return column && join_.kind != Kind::kCross ? Term{Term::Kind::kValue, *column, side}
                                                : Term::Row(side);
  }

  const QueryContext& context_;
  const TableViewPtr& left_;
  const TableViewPtr& right_;
  const TableJoin& join_;
  const Condition where_;
  const Shapes& shapes_;
  JoinSides sides_;
};

}  // namespace

JoinPlan PlanJoin(const QueryContext& context, const TableViewPtr& left, const TableViewPtr& right,
                  const RowQuery& query, const Shapes& shapes, const std::string& from) {
  return JoinPlanner(context, left, right, query, shapes).Plan(from);
}

}  // namespace colonnade
