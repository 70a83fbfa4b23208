#pragma once

#include <vector>

#include "hql/syntax.h"

// What CREATE TABLE and ALTER TABLE make of a schema. What HQL alone forbids is kBadCommand; the
// database checks the rest.
namespace colonnade::hql {

Schema BuildSchema(const DefinedSchema& defined);
Schema EditSchema(Schema schema, const std::vector<SchemaChange>& changes);

}  // namespace colonnade::hql
