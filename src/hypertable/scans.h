#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/database.h"

// Where Hypertable's scans mean something other than the library's.
namespace colonnade::hypertable {

// Returns the scan of `table` that gives Hypertable's answer to `spec`. There, predicates select
// whole rows if indexes of one kind serve them all, and otherwise cells. In the second case it
// throws kHqlParseError for a selected family that is in no predicate. Any other fault is left for
// Table::Scan() to find.
ScanSpec LowerScan(ScanSpec spec, const Table& table);

// Whether the path names an index as if it were a table. Hypertable shows the indexes of "t" as
// "^t" (values) and "^^t" (qualifiers), and scripts dump them.
bool IsIndexTable(std::string_view path);

// What is read in the place of such a table: the cells of "t" that the index covers.
struct IndexTable {
  std::shared_ptr<Table> table = {};
  std::vector<std::string> families = {};
};

// Throws kTableNotFound if there is no such table, or it has no such index.
// REQUIRES: IsIndexTable(path).
IndexTable OpenIndexTable(Database& database, std::string_view path);

}  // namespace colonnade::hypertable
