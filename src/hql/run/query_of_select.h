#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hql/run/execution.h"

namespace colonnade::hql {

struct BoundQuery {
  std::shared_ptr<Table> table = {};
  RowQuery query = {};                                // It is one of lines if it has fields.
  std::optional<std::vector<Heading>> headings = {};  // As in Result.
};

// Opens the tables of a SELECT, and finds which of them each name belongs to. Throws kHqlParseError
// for what a row query cannot have.
BoundQuery QueryOf(const Select& select, const Execution& run);

}  // namespace colonnade::hql
