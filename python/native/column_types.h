#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "colonnade/hql.h"
#include "column.h"
#include "objects/layout.h"

namespace colonnade::python {

// Tells what the cells of a result stand for: counters and totals are numbers, and in the table of
// an object store each field has its Avro type.
class ColumnTypes {
 public:
  // `plain` is the type of all else.
  ColumnTypes(const std::shared_ptr<Database>& database, const std::vector<hql::Heading>& headings,
              ColumnType plain);

  // Of one of the heading's columns. Returns nullopt for a store's own bookkeeping.
  std::optional<ColumnType> Of(const hql::Heading& heading, std::string_view qualifier) const;

 private:
  std::optional<ColumnType> OfValue(const hql::Heading& heading, std::string_view qualifier) const;

  ColumnType plain_;
  std::map<const Table*, objects::LayoutPtr> stores_;  // Null for any other table.
};

}  // namespace colonnade::python
