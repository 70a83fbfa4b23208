#pragma once

#include <span>
#include <string_view>

#include "hql/syntax.h"

namespace colonnade::hql {

// Reads one statement, which may end in ";". Throws a SyntaxError.
Statement Parse(std::string_view text, std::span<const Literal> parameters,
                Dialect dialect = Dialect::kSql);

}  // namespace colonnade::hql
