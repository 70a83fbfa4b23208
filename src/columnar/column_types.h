#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "colonnade/columnar.h"
#include "objects/layout.h"

namespace colonnade::columnar {

// Tells what the cells of a result stand for: counters and totals are numbers, and in the table of
// an object store each field has its Avro type.
class ColumnTypes {
 public:
  // Looks up which of the headings' tables belong to stores. `plain` is the type of every column
  // that has no other.
  ColumnTypes(const std::shared_ptr<Database>& database, const std::vector<hql::Heading>& headings,
              ColumnType plain);

  // Returns the type of the heading's column with that qualifier, or nullopt if the column is a
  // store's own bookkeeping. REQUIRES: the heading is one of those given to the constructor.
  std::optional<ColumnType> Of(const hql::Heading& heading, std::string_view qualifier) const;

 private:
  // Returns the type of what the column's cells hold, whatever total the heading makes of them.
  std::optional<ColumnType> OfValue(const hql::Heading& heading, std::string_view qualifier) const;

  ColumnType plain_;
  std::map<const Table*, objects::LayoutPtr> stores_;  // Null for any other table.
};

}  // namespace colonnade::columnar
