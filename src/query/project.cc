#include "query/evaluate.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

std::vector<Column> ColumnsOf(const std::vector<Assignment>& assignments) {
  std::vector<Column> columns;
  for (const Assignment& assignment : assignments) columns.push_back(assignment.column());
  return columns;
}

class ProjectPlan final : public Plan {
 public:
  ProjectPlan(PlanPtr input, std::vector<Assignment> assignments)
      : Plan(ColumnsOf(assignments)),
        input_(std::move(input)),
        assignments_(std::move(assignments)) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  // One that only picks columns does no work worth a line.
  std::vector<std::string> Explain(const Context& context) const override {
    std::string text;
    std::vector<ExprPtr> computed;
    for (const auto& [slot, value] : assignments_) {
      if (value->kind == Expr::Kind::kColumn) continue;
      text += (text.empty() ? "Compute " : ", ") + ToText(*value);
      computed.push_back(value);
    }
    return text.empty() ? input_->Explain(context) : Stage(text, context, {&input_, 1}, computed);
  }

 private:
  class Run final : public Operator {
   public:
    Run(const ProjectPlan& plan, Context& context)
        : plan_(plan), context_(context), input_(plan.input_->Open(context)) {}

    bool Next(RowBatch& batch) override {
      if (!input_->Next(batch)) return false;
      for (const auto& [slot, value] : plan_.assignments_)
        batch.columns[slot] = Evaluate(*value, batch, context_);
      return true;
    }

   private:
    const ProjectPlan& plan_;
    Context& context_;
    const OperatorPtr input_;
  };

  const PlanPtr input_;
  const std::vector<Assignment> assignments_;
};

}  // namespace

PlanPtr Project(PlanPtr input, std::vector<Assignment> assignments) {
  return std::make_shared<ProjectPlan>(std::move(input), std::move(assignments));
}

}  // namespace colonnade::query
