#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/columnar.h"
#include "objects/layout.h"

namespace colonnade::columnar {

// Tells what the cells of a result stand for. Most have the type of their heading. In the table of
// an object store, the entries of a map and the fields that share a family have their Avro types.
class ColumnTypes {
 public:
  // Looks up whether the table at that path is a store's. `plain` is the type of text.
  ColumnTypes(const std::shared_ptr<Database>& database, const std::string& table,
              ColumnType plain);

  // Returns an empty column for the heading's cells with that qualifier, or nullopt if they are a
  // store's own bookkeeping.
  std::optional<Column> ColumnFor(const hql::Heading& heading, std::string_view qualifier) const;

 private:
  ColumnType plain_;
  objects::LayoutPtr store_;  // Null for any other table.
};

}  // namespace colonnade::columnar
