#pragma once

#include <string_view>

#include "hql/syntax.h"

namespace colonnade::hql {

// Reads one statement, which may end in ";". Throws kHqlParseError, which says where.
Statement Parse(std::string_view text);

}  // namespace colonnade::hql
