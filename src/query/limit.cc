#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include "query/evaluate.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

class LimitPlan final : public Plan {
 public:
  LimitPlan(PlanPtr input, int64_t offset, std::optional<int64_t> count)
      : Plan(input->columns()), input_(std::move(input)), offset_(offset), count_(count) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    std::string text =
        count_ ? fmt::format("Limit {}", *count_) : fmt::format("Offset {}", offset_);
    if (count_ && offset_ != 0) text += fmt::format(" after the first {}", offset_);
    return Stage(text, context, {&input_, 1});
  }

 private:
  class Run final : public Operator {
   public:
    Run(const LimitPlan& plan, Context& context)
        : plan_(plan),
          input_(plan.input_->Open(context)),
          to_skip_(plan.offset_),
          to_yield_(plan.count_.value_or(INT64_MAX)) {}

    bool Next(RowBatch& batch) override {
      while (to_yield_ > 0 && input_->Next(batch)) {
        const size_t skipped = std::min(to_skip_, batch.size);
        std::vector<uint32_t> rows(std::min(to_yield_, batch.size - skipped));
        std::iota(rows.begin(), rows.end(), skipped);
        KeepRows(rows, plan_.columns(), batch);
        to_skip_ -= skipped;
        to_yield_ -= rows.size();
        if (!rows.empty()) return true;
      }
      return false;
    }

   private:
    const LimitPlan& plan_;
    const OperatorPtr input_;
    size_t to_skip_;
    size_t to_yield_;
  };

  const PlanPtr input_;
  const int64_t offset_;
  const std::optional<int64_t> count_;
};

}  // namespace

PlanPtr Limit(PlanPtr input, int64_t offset, std::optional<int64_t> count) {
  if (offset == 0 && !count) return input;
  return std::make_shared<LimitPlan>(std::move(input), offset, count);
}

}  // namespace colonnade::query
