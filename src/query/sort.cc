#include <fmt/core.h>
#include "model/ordered_bytes.h"
#include "query/cast.h"
#include "query/plan.h"
#include "spill/sorter.h"

namespace colonnade::query {
namespace {

class SortPlan final : public Plan {
 public:
  SortPlan(PlanPtr input, std::vector<OrderKey> order, int64_t keep)
      : Plan(input->columns()), input_(std::move(input)), order_(std::move(order)), keep_(keep) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    std::string text;
    for (const OrderKey& key : order_)
      text += (text.empty() ? "Sort by " : ", ") + ToText(*key.value) +
              (ArgumentOfNumeric(*key.value) != nullptr ? " NUMERIC" : "") +
              (key.descending ? " DESC" : "");
    if (keep_ != 0) text += fmt::format(", keeping {}", keep_);
    return Stage(text, context, {&input_, 1});
  }

 private:
  class Run final : public Operator {
   public:
    Run(const SortPlan& plan, Context& context)
        : plan_(plan),
          context_(context),
          input_(plan.input_->Open(context)),
          sorter_(context.workspace, {.keep = plan.keep_}, context.read.stop) {}

    bool Next(RowBatch& batch) override {
      if (input_) SortInput(batch);
      ResetBatch(plan_.columns(), context_, batch);
      for (const Record* record = nullptr;
           !IsFull(batch) && (record = sorter_.Next()) != nullptr;) {
        std::string_view row = batch.arena.Copy(record->fields);
        ReadRow(plan_.columns(), row, batch);
      }
      return batch.size != 0;
    }

   private:
    void SortInput(RowBatch& batch) {
      std::string key;
      std::string fields;
      OrderEncoder order(plan_.order_);
      for (uint64_t number = 0; input_->Next(batch);) {
        order.Load(batch, context_);
        for (size_t row = 0; row < batch.size; ++row) {
          fields.clear();
          order.Encode(row, key);
          // Ties keep their order, so that LIMIT and OFFSET cut one and the same list.
          AppendUint64(key, number++);
          WriteRow(plan_.columns(), batch, row, fields);
          sorter_.Add({key, fields});
        }
      }
      input_.reset();
      sorter_.Start();
    }

    const SortPlan& plan_;
    Context& context_;
    OperatorPtr input_;  // Until it has been read.
    Sorter sorter_;
  };

  const PlanPtr input_;
  const std::vector<OrderKey> order_;
  const int64_t keep_;
};

}  // namespace

PlanPtr Sort(PlanPtr input, const Window& window) {
  if (window.order.empty()) return input;
  return std::make_shared<SortPlan>(From(std::move(input), window), window.order,
                                    window.may_take_more ? 0 : window.count);
}

}  // namespace colonnade::query
