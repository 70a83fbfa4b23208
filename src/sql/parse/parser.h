#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include "sql/syntax.h"

namespace colonnade::sql {

// Parses a query or a change, which may end in ";". Throws an hql::SyntaxError.
Statement Parse(std::string_view text, std::span<const Literal> parameters);

// Returns the first table that a query or a change names, as far as its words tell without parsing
// it, or nullopt for any other statement. It never throws.
std::optional<std::string> FirstTableOf(std::string_view text, std::span<const Literal> parameters);

// A statement without the INTO FILE at its end, which is for whoever holds the result.
struct SplitStatement {
  std::string_view text;
  std::optional<std::string> file = {};
};
SplitStatement SplitOffFile(std::string_view text);

}  // namespace colonnade::sql
