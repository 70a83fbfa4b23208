#pragma once

#include <optional>

#include "sql/bind/expressions.h"

namespace colonnade::sql {

// Binds the WHERE of a query, and returns null if it leaves no condition. Where no column is called
// TIMESTAMP, the tests of that word in its outermost AND choose the versions that are seen of the
// source's tables instead.
query::ExprPtr BindWhere(const std::optional<Expr>& where, const ExprBinder& in,
                         const query::Source& source);

}  // namespace colonnade::sql
