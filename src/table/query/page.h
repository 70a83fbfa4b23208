#pragma once

#include <memory>
#include <optional>
#include <string>

#include "table/query/pipeline.h"

namespace colonnade {

// The page of its result that a query asks for. A page before a token is found in the opposite
// order, and then turned round.
class ResultPage {
 public:
  // `order` is that of the result, and `tables` tells its tables from all others. Throws kBadToken.
  ResultPage(const RowQuery& query, Order order, std::string_view tables);

  // What must be read to find the page.
  const Window& window() const { return window_; }
  // Cuts the page out of records that have the window's keys, in order.
  void Cut(Pipeline& pipeline, const QueryContext& context) const;

  // Sets the tokens. REQUIRES: the page has been read to its end.
  void Summarise(QuerySummary& summary) const;

 private:
  class Cutter;
  struct Edges {
    std::optional<std::string> first = {};
    std::string last = {};
    bool has_more = false;
  };

  std::string Token(std::string key) const;

  std::string scope_;
  bool is_backward_;
  bool has_tokens_;
  int64_t offset_;
  int64_t limit_;
  Window window_;
  std::shared_ptr<Edges> edges_ = std::make_shared<Edges>();  // In the window's order.
};

}  // namespace colonnade
