#include "query/lookup_join.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <span>

#include "query/evaluate.h"
#include "query/scan.h"

namespace colonnade::query {
namespace {

// Looking up one key, or fetching one row that it leads to, costs about as much as scanning so many
// rows.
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
        if (pairs_) fetched_ += RowsRead() - read_before_slice_;
        pairs_.reset();
        if (has_all_) return false;
        if (joined_ == left_batch_.size) {
          left_batch_.size = joined_ = 0;
          if (!left_->Next(left_batch_)) return false;
        }
        join_ = JoinNextSlice();
        pairs_ = join_->Open(context_);
      }
      return true;
    }

   private:
    double RowsRead() const { return static_cast<double>(context_.read.meter->rows_for_values); }

    // Whether looking up the rest of the batch would bring the cost above that of a scan, if its
    // keys lead to as many rows as the earlier ones. The rows that were read for the left input
    // count too.
    bool IsScanCheaper() const {
      const double keys = lookups_ + static_cast<double>(left_batch_.size - joined_);
      const double rows_per_key = std::max(fetched_ / std::max(lookups_, 1.0), 1.0);
      return keys * rows_per_key * kRowsPerLookup + RowsRead() - read_before_ - fetched_ >
             plan_.right_.rows;
    }

    // The first slices are small, since nothing tells yet how many rows a key leads to.
    void TakeSlice() {
      constexpr size_t kFirstRows = 64;
      const bool is_limited = !has_all_ && plan_.window_.order.empty();
      const size_t most =
          is_limited ? std::max(kFirstRows, 8 * static_cast<size_t>(lookups_)) : SIZE_MAX;
      ResetBatch({}, context_, left_rows_);
      left_rows_.size = std::min(most, left_batch_.size - joined_);
      for (const Column& column : plan_.left_->columns()) {
        const auto values =
            std::span(left_batch_.columns[column.slot]).subspan(joined_, left_rows_.size);
        left_rows_.columns[column.slot].assign(values.begin(), values.end());
      }
      joined_ += left_rows_.size;
    }

    PlanPtr JoinNextSlice() {
      const LookedUpTable& right = plan_.right_;
      has_all_ = plan_.window_.order.empty() && IsScanCheaper();
      const bool is_right_larger = fetched_ > 2 * lookups_;
      TakeSlice();
      lookups_ += static_cast<double>(left_rows_.size);
      read_before_slice_ = RowsRead();

      std::vector<ExprPtr> conjuncts = right.conjuncts;
      for (const JoinKey& key : has_all_ ? std::span<const JoinKey>() : plan_.keys_)
        conjuncts.push_back(HasAnyOf(key));
      PlanPtr streamed = std::make_shared<HeldRows>(plan_.left_->columns(), left_rows_,
                                                    has_all_ ? left_.get() : nullptr);
      PlanPtr held = Scan(right.table, right.columns, std::move(conjuncts));
      std::vector<JoinKey> keys = plan_.keys_;
      if (has_all_ && is_right_larger && plan_.kind_ == JoinKind::kInner) {
        streamed.swap(held);
        for (JoinKey& key : keys) key.left.swap(key.right);
      }
      return Sort(Join(plan_.kind_, std::move(streamed), std::move(held), std::move(keys),
                       plan_.condition_),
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
    RowBatch left_batch_;
    size_t joined_ = 0;   // How many of its rows have been in a slice.
    RowBatch left_rows_;  // The current slice, whose bytes are those of `left_batch_`.
    // The work so far: the keys that have been looked up, and the rows that they have led to.
    double lookups_ = 0;
    double fetched_ = 0;
    const double read_before_ = RowsRead();
    double read_before_slice_ = 0;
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
