#include "table/query/page.h"

#include <fmt/core.h>

#include "colonnade/stages/filtering.h"
#include "colonnade/stages/skipping.h"
#include "colonnade/stages/transforming.h"
#include "model/query_text.h"
#include "model/token.h"

namespace colonnade {
namespace {

// All of a query that decides its rows and their order.
std::string ScopeOf(const RowQuery& query, const Order& order, std::string_view tables) {
  std::string scope =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", tables, ToText(query.columns), ToText(query.fields),
                  ToText(query.where), ToText(query.group_by), ToText(order));
  if (const std::optional<TableJoin>& join = query.join) {
    scope +=
        fmt::format("\n{} {} {}", static_cast<int>(join->kind),
                    join->left ? ToText(*join->left) : "", join->right ? ToText(*join->right) : "");
  }
  return scope;
}

}  // namespace

// Yields the first records, and looks at one more to learn whether there is any.
class ResultPage::Cutter final : public stages::Forwarding<Record> {
 public:
  Cutter(Records source, int64_t limit, std::shared_ptr<Edges> edges)
      : Forwarding(std::move(source)), limit_(limit), edges_(std::move(edges)) {}

  bool CanRewind() const noexcept override { return false; }

 private:
  bool DoMoveNext() override {
    if (edges_->has_more || !source().MoveNext()) return false;
    edges_->has_more = limit_ != 0 && records_++ == limit_;
    if (edges_->has_more) return false;
    edges_->last = source_row().key;
    if (!edges_->first) edges_->first = edges_->last;
    return true;
  }

  bool DoAllLoaded() const override { return edges_->has_more || Forwarding::DoAllLoaded(); }

  const int64_t limit_;
  const std::shared_ptr<Edges> edges_;
  int64_t records_ = 0;
};

ResultPage::ResultPage(const RowQuery& query, Order order, std::string_view tables)
    : scope_(ScopeOf(query, order, tables)),
      is_backward_(query.before.has_value()),
      has_tokens_(query.cell_limit == 0 && !order.empty()),
      offset_(query.offset),
      limit_(query.limit),
      window_{is_backward_ ? Reversed(std::move(order)) : std::move(order)} {
  const std::string token = query.before.value_or(query.after.value_or(""));
  if (!token.empty()) window_.from = OpenToken(scope_, token);
  if (is_backward_) Complement(window_.from);
  if (limit_ != 0 && limit_ < INT32_MAX && offset_ < INT32_MAX) {
    window_.count = offset_ + limit_ + 1;
  }
}

void ResultPage::Cut(Pipeline& pipeline, const QueryContext& context) const {
  if (!window_.from.empty()) {
    pipeline.Add(is_backward_ ? "Before the token" : "After the token", [this](Records records) {
      return stages::Filter(std::move(records), [from = window_.from](const Record& record) {
        return record.key > from;
      });
    });
  }
  if (offset_ != 0) {
    pipeline.Add(fmt::format("Offset {}", offset_),
                 [this](Records records) { return stages::Skip(std::move(records), offset_); });
  }
  pipeline.records = std::make_unique<Cutter>(std::move(pipeline.records), limit_, edges_);
  if (limit_ != 0) pipeline.text = Above(fmt::format("Limit {}", limit_), {pipeline.text});
  if (!is_backward_) return;
  pipeline.Add("Turn round", [&](Records records) {
    const auto turned = [key = std::string()](const Record& record) mutable {
      Complement(key.assign(record.key));
      return Record{key, record.fields};
    };
    return Sort(stages::Transform(std::move(records), turned), context.workspace, {});
  });
}

void ResultPage::Summarise(QuerySummary& summary) const {
  if (!has_tokens_ || !edges_->first) return;
  if (edges_->has_more) {
    (is_backward_ ? summary.previous_page : summary.next_page) = Token(edges_->last);
  }
  if (offset_ != 0 || !window_.from.empty()) {
    (is_backward_ ? summary.next_page : summary.previous_page) = Token(*edges_->first);
  }
}

std::string ResultPage::Token(std::string key) const {
  if (is_backward_) Complement(key);
  return SealToken(scope_, key);
}

}  // namespace colonnade
