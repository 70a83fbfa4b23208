#include <fmt/core.h>
#include "exec/task.h"
#include "query/evaluate.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

class ValuesPlan final : public Plan {
 public:
  ValuesPlan(std::vector<Column> columns, std::vector<std::vector<ExprPtr>> rows)
      : Plan(std::move(columns)), rows_(std::move(rows)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& /*context*/) const override {
    return {rows_.size() == 1 ? "One row" : fmt::format("{} rows", rows_.size())};
  }

 private:
  class Run final : public Operator {
   public:
    Run(const ValuesPlan& plan, Context& context) : plan_(plan), context_(context) {}

    bool Next(RowBatch& batch) override {
      ThrowIfStopped(context_.read.stop);
      ResetBatch(plan_.columns(), context_, batch);
      one_row_.arena.Clear();
      for (; next_ < plan_.rows_.size() && !IsFull(batch); ++next_, ++batch.size) {
        for (size_t at = 0; at < plan_.columns().size(); ++at) {
          const Expr& expr = *plan_.rows_[next_][at];
          batch.columns[plan_.columns()[at].slot].push_back(
              expr.is_constant() ? expr.constant : Evaluate(expr, one_row_, context_).front());
        }
      }
      return batch.size != 0;
    }

   private:
    const ValuesPlan& plan_;
    Context& context_;
    size_t next_ = 0;
    RowBatch one_row_{.size = 1};  // Holds the bytes that are computed.
  };

  const std::vector<std::vector<ExprPtr>> rows_;
};

}  // namespace

PlanPtr Values(std::vector<Column> columns, std::vector<std::vector<ExprPtr>> rows) {
  return std::make_shared<ValuesPlan>(std::move(columns), std::move(rows));
}

}  // namespace colonnade::query
