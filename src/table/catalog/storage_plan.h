#pragma once

#include <cstdint>
#include <vector>

#include "colonnade/table.h"
#include "table/catalog/table_record.h"

// Which spaces a table has for a schema. New ones come from the catalog.
namespace colonnade {

class Catalog;

// Returns the record of a new table, with an empty space for each group and index.
TableRecord PlanNewTable(uint32_t id, const Schema& schema, Catalog& catalog);

// Returns a table's record under a new schema. A group keeps its space if what is stored there can
// stay as it is. Otherwise it gets a new one, into which the live cells must be copied, and so do
// its families' indexes, which must be built.
TableRecord PlanAlteredTable(const TableRecord& current, const Schema& schema, Catalog& catalog);

// Gives the indexes of those kinds new spaces, in which they must be built.
TableRecord PlanRebuiltIndexes(const TableRecord& current, IndexKinds kinds, Catalog& catalog);
// Returns the record with an empty index in the place of each that is outdated.
TableRecord PlanMigratedIndexes(const TableRecord& current, Catalog& catalog);
// Returns the record with a new, empty space for each group and each index.
TableRecord PlanEmptiedTable(const TableRecord& current, Catalog& catalog);

// Returns the spaces that `record` has and `other` has not.
std::vector<Space> SpacesOnlyIn(const TableRecord& record, const TableRecord& other);

}  // namespace colonnade
