#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/engine.h"
#include "table/catalog/table_record.h"

// The catalog's keys in kCatalogSpace.
namespace colonnade {

// What every change of the catalog claims. The id 0 is that of the namespace /sys, so no table has
// it.
inline constexpr RowClaim kCatalogClaim{.table = 0, .rows = {&kCatalogHead, 1}};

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
// Returns the revision of the stored catalog, which is 0 in a new database.
inline uint64_t RevisionIn(const SpaceReader& reader) {
  return ReadDatabaseRecord(reader).value_or(DatabaseRecord()).revision;
}
// Returns the record of the table with this id, or nullopt if there is none.
std::optional<TableRecord> ReadTableRecord(const SpaceReader& reader, uint32_t table);
// Returns every table's record, by its id.
std::map<uint32_t, TableRecord> ReadTableRecords(const SpaceReader& reader);

// Writes of a table's own that commit together with a change of its record.
struct Rider {
  RowClaim claim = {};
  std::function<void(EngineTransaction&)> write = {};
};

// Changes of the catalog that commit together.
class CatalogChange {
 public:
  void PutName(std::string_view path, const NameRecord& record);
  void EraseName(std::string_view path);
  void PutTable(const TableRecord& record);
  void EraseTable(uint32_t table);
  void PutLooseSpace(const Space& space);
  void EraseLooseSpace(const Space& space);
  void Carry(Rider rider) { rider_ = std::move(rider); }

  // Durably stores the changes and `database`. Returns false, and writes nothing, unless the stored
  // revision is the one before that of `database`.
  bool Commit(Engine& engine, const DatabaseRecord& database) const;

 private:
  std::map<std::string, std::optional<std::string>> writes_;
  Rider rider_;
};

}  // namespace colonnade
