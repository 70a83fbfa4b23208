#pragma once

#include <string>
#include <string_view>

#include "colonnade/schema.h"

namespace colonnade::hql {

// Returns the CREATE TABLE statement of a schema, ending in ";" and a newline.
std::string SchemaToHql(std::string_view table, const Schema& schema);

}  // namespace colonnade::hql
