#include "query/evaluate.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

class FilterPlan final : public Plan {
 public:
  FilterPlan(PlanPtr input, ExprPtr condition)
      : Plan(input->columns()), input_(std::move(input)), condition_(std::move(condition)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    return Stage("Filter " + ToText(*condition_), context, {&input_, 1}, {&condition_, 1});
  }

 private:
  class Run final : public Operator {
   public:
    Run(const FilterPlan& plan, Context& context)
        : plan_(plan), context_(context), input_(plan.input_->Open(context)) {}

    bool Next(RowBatch& batch) override {
      while (input_->Next(batch)) {
        KeepRows(SelectRows(*plan_.condition_, batch, context_), plan_.columns(), batch);
        if (batch.size != 0) return true;
      }
      return false;
    }

   private:
    const FilterPlan& plan_;
    Context& context_;
    const OperatorPtr input_;
  };

  const PlanPtr input_;
  const ExprPtr condition_;
};

}  // namespace

PlanPtr Filter(PlanPtr input, ExprPtr condition) {
  if (!condition) return input;
  if (!condition->is_constant())
    return std::make_shared<FilterPlan>(std::move(input), std::move(condition));
  return condition->constant.boolean() ? input : Values(input->columns(), {});
}

}  // namespace colonnade::query
