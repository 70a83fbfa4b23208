#include "query/evaluate.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

class FromPlan final : public Plan {
 public:
  FromPlan(PlanPtr input, Window window)
      : Plan(input->columns()), input_(std::move(input)), window_(std::move(window)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    return Stage("Beyond the token", context, {&input_, 1});
  }

 private:
  class Run final : public Operator {
   public:
    Run(const FromPlan& plan, Context& context)
        : plan_(plan),
          context_(context),
          input_(plan.input_->Open(context)),
          order_(plan.window_.order),
          from_(order_.Encode(plan.window_.from)) {}

    bool Next(RowBatch& batch) override {
      std::vector<uint32_t> rows;
      std::string key;
      while (rows.empty()) {
        if (!input_->Next(batch)) return false;
        order_.Load(batch, context_);
        for (uint32_t row = 0; row < batch.size; ++row) {
          order_.Encode(row, key);
          if (plan_.window_.includes_from ? key >= from_ : key > from_) rows.push_back(row);
        }
      }
      KeepRows(rows, plan_.columns(), batch);
      return true;
    }

   private:
    const FromPlan& plan_;
    Context& context_;
    const OperatorPtr input_;
    OrderEncoder order_;
    const std::string from_;
  };

  const PlanPtr input_;
  const Window window_;
};

}  // namespace

PlanPtr From(PlanPtr input, const Window& window) {
  if (window.from.empty()) return input;
  return std::make_shared<FromPlan>(std::move(input), window);
}

}  // namespace colonnade::query
