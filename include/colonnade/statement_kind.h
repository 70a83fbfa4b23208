#pragma once

#include <cstdint>
#include <string_view>

#pragma GCC visibility push(default)

namespace colonnade::hql {

// What a driver needs to know of a statement before it runs it.
enum class StatementKind : uint8_t {
  kQuery,           // It changes no table: a SELECT, with any WITH or EXPLAIN before it.
  kInsertOfValues,  // An INSERT without a query, whose work follows its own size.
  kBegin,           // It starts a transaction.
  kOther,
};

// Returns the kind of a statement in Dialect::kSql, as Session::Execute() would read it. It does
// not check that the statement is valid, and never throws an Error.
StatementKind KindOf(std::string_view statement);

}  // namespace colonnade::hql

#pragma GCC visibility pop
