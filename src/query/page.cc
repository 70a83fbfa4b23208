#include "query/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/token.h"
#include "model/types.h"
#include "query/evaluate.h"

namespace colonnade::query {
namespace {

// Yields the first rows of its input, which has one more if the result goes on.
class TokenPlan final : public Plan {
 public:
  TokenPlan(PlanPtr input, std::vector<OrderKey> order, PageRequest request, bool follows_rows)
      : Plan(input->columns()),
        input_(std::move(input)),
        order_(std::move(order)),
        request_(std::move(request)),
        follows_rows_(follows_rows) {}

  OperatorPtr Open(Context& context) const override {
    return std::make_unique<Run>(*this, context);
  }

  std::vector<std::string> Explain(const Context& context) const override {
    if (!request_.limit) return input_->Explain(context);
    return Stage(fmt::format("Limit {}", *request_.limit), context, {&input_, 1});
  }

 private:
  class Run final : public Operator {
   public:
    Run(const TokenPlan& plan, Context& context)
        : plan_(plan),
          context_(context),
          input_(plan.input_->Open(context)),
          order_(plan.order_),
          to_yield_(plan.request_.limit.value_or(INT64_MAX)) {}

    bool Next(RowBatch& batch) override {
      if (has_more_ || !input_->Next(batch)) return End();
      has_more_ = batch.size > to_yield_;
      batch.size = std::min(batch.size, to_yield_);
      if (batch.size == 0) return End();
      for (const Column& column : plan_.columns()) batch.columns[column.slot].resize(batch.size);
      to_yield_ -= batch.size;
      order_.Load(batch, context_);
      if (!first_) first_ = PlaceOf(0);
      last_ = PlaceOf(batch.size - 1);
      return true;
    }

   private:
    std::string PlaceOf(size_t row) const {
      std::string place;
      for (size_t key = 0; key < plan_.order_.size(); ++key)
        Serialize(plan_.order_[key].value->type.kind, order_.ValueAt(key, row), place);
      return place;
    }

    bool End() const {
      const PageRequest& request = plan_.request_;
      QuerySummary& summary = *context_.summary;
      if (first_ && has_more_)
        (request.before ? summary.previous_page : summary.next_page) =
            SealToken(*request.scope, last_);
      if (first_ && plan_.follows_rows_)
        (request.before ? summary.next_page : summary.previous_page) =
            SealToken(*request.scope, *first_);
      return false;
    }

    const TokenPlan& plan_;
    Context& context_;
    const OperatorPtr input_;
    OrderEncoder order_;
    size_t to_yield_;
    bool has_more_ = false;
    std::optional<std::string> first_;
    std::string last_;
  };

  const PlanPtr input_;
  const std::vector<OrderKey> order_;
  const PageRequest request_;
  const bool follows_rows_;  // Whether any of the result may lie before its input.
};

}  // namespace

Page::Page(std::vector<OrderKey> order, PageRequest request)
    : request_(std::move(request)),
      window_{request_.before ? Reversed(std::move(order)) : std::move(order)} {
  const std::string token = request_.before.value_or(request_.after.value_or(""));
  assert(request_.scope || token.empty());
  if (request_.scope) {
    for (const OrderKey& key : window_.order)
      *request_.scope += static_cast<char>(key.value->type.kind);
  }
  if (!token.empty()) {
    const std::string place = OpenToken(*request_.scope, token);
    std::string_view values = place;
    for (const OrderKey& key : window_.order)
      window_.from.push_back(Constant(key.value->type, Deserialize(key.value->type.kind, values)));
  }
  // One more row tells whether the result goes on.
  if (request_.limit && *request_.limit < INT32_MAX && request_.offset < INT32_MAX)
    window_.count = request_.offset + *request_.limit + (request_.scope ? 1 : 0);
}

PlanPtr Page::Cut(PlanPtr rows) const {
  const bool makes_tokens =
      request_.scope && !window_.order.empty() && !request_.wants_all() && request_.limit != 0;
  rows = Limit(std::move(rows), request_.offset, makes_tokens ? std::nullopt : request_.limit);
  if (makes_tokens) {
    rows = std::make_shared<TokenPlan>(std::move(rows), window_.order, request_,
                                       request_.offset != 0 || !window_.from.empty());
  }
  return request_.before ? Sort(std::move(rows), {Reversed(window_.order)}) : rows;
}

}  // namespace colonnade::query
