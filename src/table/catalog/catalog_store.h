#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "table/catalog/table_record.h"

// The catalog's keys in kCatalogSpace.
namespace colonnade {

// All of the stored catalog but the tables' records.
struct StoredCatalog {
  std::optional<DatabaseRecord> database;  // Absent in a new database.
  std::map<std::string, NameRecord> names;
  // Spaces that no table has: it has given them up, or has yet to take them.
  std::vector<Space> loose_spaces;
};

StoredCatalog ReadCatalog(const SpaceReader& reader);
// Returns nullopt for a new database.
std::optional<DatabaseRecord> ReadDatabaseRecord(const SpaceReader& reader);
// Returns the record of the table with this id, or nullopt if there is none.
std::optional<TableRecord> ReadTableRecord(const SpaceReader& reader, uint32_t table);
// Returns every table's record, by its id.
std::map<uint32_t, TableRecord> ReadTableRecords(const SpaceReader& reader);

// Changes of the catalog that commit together.
class CatalogChange {
 public:
  void PutName(std::string_view path, const NameRecord& record);
  void EraseName(std::string_view path);
  void PutTable(const TableRecord& record);
  void EraseTable(uint32_t table);
  void PutLooseSpace(const Space& space);
  void EraseLooseSpace(const Space& space);

  // Durably stores the changes and `database`. Returns false, and writes nothing, unless the stored
  // revision is the one before that of `database`.
  bool Commit(Engine& engine, const DatabaseRecord& database) const;

 private:
  std::map<std::string, std::optional<std::string>> writes_;
};

}  // namespace colonnade
