#include "query/plan.h"

namespace colonnade::query {
namespace {

class AppendPlan final : public Plan {
 public:
  explicit AppendPlan(std::vector<PlanPtr> inputs)
      : Plan(inputs.front()->columns()), inputs_(std::move(inputs)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(inputs_, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    return Stage("Append", context, inputs_);
  }

 private:
  class Run final : public Operator {
   public:
    Run(std::span<const PlanPtr> inputs, Context& context) : unopened_(inputs), context_(context) {}

    bool Next(RowBatch& batch) override {
      while (!input_ || !input_->Next(batch)) {
        input_.reset();
        if (unopened_.empty()) return false;
        input_ = unopened_.front()->Open(context_);
        unopened_ = unopened_.subspan(1);
      }
      return true;
    }

   private:
    std::span<const PlanPtr> unopened_;
    Context& context_;
    OperatorPtr input_;
  };

  const std::vector<PlanPtr> inputs_;
};

}  // namespace

PlanPtr Append(std::vector<PlanPtr> inputs) {
  return std::make_shared<AppendPlan>(std::move(inputs));
}

}  // namespace colonnade::query
