#include "query/lookup_join.h"

#include <fmt/core.h>

#include <array>
#include <cassert>

#include "query/evaluate.h"
#include "query/scan.h"

namespace colonnade::query {
namespace {

// Looking up one key costs about as much as scanning so many rows.
constexpr double kRowsPerLookup = 12;

// Yields a batch that has been read already, and then those of `rest`, if that is given. Unlike
// other plans, it can be run only once.
class HeldRows final : public Plan {
 public:
  HeldRows(std::vector<Column> columns, RowBatch& first, Operator* rest)
      : Plan(std::move(columns)), first_(first), rest_(rest) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }
  std::vector<std::string> Explain(const Context& /*context*/) const override { return {}; }

 private:
  class Run final : public Operator {
   public:
    Run(const HeldRows& plan, const Context& context) : plan_(plan), context_(context) {}

    bool Next(RowBatch& batch) override {
      if (!std::exchange(is_first_, false))
        return plan_.rest_ != nullptr && plan_.rest_->Next(batch);
      ResetBatch({}, context_, batch);
      batch.size = plan_.first_.size;
      for (const Column& column : plan_.columns())
        batch.columns[column.slot].swap(plan_.first_.columns[column.slot]);
      return true;
    }

   private:
    const HeldRows& plan_;
    const Context& context_;
    bool is_first_ = true;
  };

  RowBatch& first_;
  Operator* const rest_;
};

class LookupJoinPlan final : public Plan {
 public:
  LookupJoinPlan(std::vector<Column> columns, JoinKind kind, PlanPtr left, LookedUpTable right,
                 std::vector<JoinKey> keys, ExprPtr condition, Window window)
      : Plan(std::move(columns)),
        kind_(kind),
        left_(std::move(left)),
        right_(std::move(right)),
        keys_(std::move(keys)),
        condition_(std::move(condition)),
        window_(std::move(window)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    std::string text = kind_ == JoinKind::kLeft ? "Lookup left join" : "Lookup join";
    std::vector<ExprPtr> conjuncts = right_.conjuncts;
    for (const JoinKey& key : keys_)
      text += fmt::format(" {} {} = {}", &key == &keys_.front() ? "on" : "and", ToText(*key.left),
                          ToText(*key.right));
    if (condition_) text += " where " + ToText(*condition_);
    std::vector<std::string> lines = Stage(text, context, {&left_, 1}, {&condition_, 1});
    lines.push_back("  Look up " + right_.table->name());
    if (!conjuncts.empty()) lines.back() += " where " + ToText(*AllOf(std::move(conjuncts)));
    return lines;
  }

 private:
  class Run final : public Operator {
   public:
    Run(const LookupJoinPlan& plan, Context& context)
        : plan_(plan), context_(context), left_(plan.left_->Open(context)) {}

    bool Next(RowBatch& batch) override {
      while (!pairs_ || !pairs_->Next(batch)) {
        pairs_.reset();
        if (has_all_ || !left_->Next(left_rows_)) return false;
        join_ = JoinLeftRows();
        pairs_ = join_->Open(context_);
      }
      return true;
    }

   private:
    PlanPtr JoinLeftRows() {
      const LookedUpTable& right = plan_.right_;
      lookups_ += static_cast<double>(left_rows_.size);
      const auto rows_read =
          static_cast<double>(context_.read.meter->rows_for_values - rows_before_);
      has_all_ = plan_.window_.order.empty() && lookups_ * kRowsPerLookup + rows_read > right.rows;
      std::vector<ExprPtr> conjuncts = right.conjuncts;
      for (const JoinKey& key : has_all_ ? std::span<const JoinKey>() : plan_.keys_)
        conjuncts.push_back(HasAnyOf(key));
      const auto left = std::make_shared<HeldRows>(plan_.left_->columns(), left_rows_,
                                                   has_all_ ? left_.get() : nullptr);
      return Sort(Join(plan_.kind_, left, Scan(right.table, right.columns, std::move(conjuncts)),
                       plan_.keys_, plan_.condition_),
                  plan_.window_);
    }

    // Returns the test that a right row agrees in the key with one of the left rows.
    ExprPtr HasAnyOf(const JoinKey& key) {
      auto values = std::make_shared<ValueSet>(key.right->type.kind);
      for (const Datum& value : Evaluate(*key.left, left_rows_, context_))
        values->Add(key.left->type.kind, value);
      values->Seal();
      return Make({.kind = Expr::Kind::kIn,
                   .type = {TypeKind::kBoolean},
                   .arguments = {key.right},
                   .set = std::move(values)});
    }

    const LookupJoinPlan& plan_;
    Context& context_;
    const OperatorPtr left_;
    RowBatch left_rows_;
    // The work so far. The rows that were read for the left input count too, which only ends the
    // lookups sooner.
    double lookups_ = 0;
    const int64_t rows_before_ = context_.read.meter->rows_for_values;
    bool has_all_ = false;  // Whether `join_` takes the rest of the left input.
    PlanPtr join_;
    OperatorPtr pairs_;
  };

  const JoinKind kind_;
  const PlanPtr left_;
  const LookedUpTable right_;
  const std::vector<JoinKey> keys_;
  const ExprPtr condition_;
  const Window window_;
};

}  // namespace

PlanPtr LookupJoin(JoinKind kind, PlanPtr left, LookedUpTable right, std::vector<JoinKey> keys,
                   ExprPtr condition, Window window) {
  assert(kind != JoinKind::kFull);
  std::vector<Column> columns = left->columns();
  columns.insert(columns.end(), right.columns.begin(), right.columns.end());
  return std::make_shared<LookupJoinPlan>(std::move(columns), kind, std::move(left),
                                          std::move(right), std::move(keys), std::move(condition),
                                          std::move(window));
}

}  // namespace colonnade::query
