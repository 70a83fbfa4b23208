#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/plan.h"

namespace colonnade::query {

// Which rows of its result a query asks for. The members are those of a RowQuery.
struct PageRequest {
  int64_t offset = 0;
  std::optional<int64_t> limit = {};
  std::optional<std::string> after = {};
  std::optional<std::string> before = {};
  // What tells the query from all others, whatever page it asks for. Without it no tokens are made.
  std::optional<std::string> scope = {};

  bool wants_all() const { return offset == 0 && !limit && !after && !before; }
};

// Cuts a page out of a result. A token holds the values by which a row is sorted, so it is a place
// in the order and needs no state. A page before a token is found in the opposite order, and then
// turned round.
class Page {
 public:
  // Throws kBadToken. REQUIRES: if the request has a scope, no two rows tie in the order. It has
  // one if it has a token.
  Page(std::vector<OrderKey> order, PageRequest request);

  // What must be read to find the page.
  const Window& window() const { return window_; }
  // Yields the page, and at its end leaves its tokens in the context's summary.
  // REQUIRES: `rows` are those of the window, in its order.
  PlanPtr Cut(PlanPtr rows) const;

 private:
  PageRequest request_;
  Window window_;
};

}  // namespace colonnade::query
