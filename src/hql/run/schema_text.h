#pragma once

#include <string>
#include <string_view>

#include "colonnade/index.h"
#include "colonnade/schema.h"

namespace colonnade::hql {

// Returns the CREATE TABLE statement of a schema, ending in ";" and a newline.
std::string SchemaToHql(std::string_view table, const Schema& schema);
// Returns the CREATE INDEX statement, without the ";".
std::string IndexToHql(std::string_view table, const IndexDefinition& index);

}  // namespace colonnade::hql
