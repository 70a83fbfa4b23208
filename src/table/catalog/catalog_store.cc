#include "table/catalog/catalog_store.h"

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

constexpr std::string_view kDatabase = "database";
constexpr std::string_view kName = "name";
constexpr std::string_view kTable = "table";
constexpr std::string_view kLooseSpace = "loose";

std::string Key(std::string_view kind, uint32_t id) {
  std::string key = EncodePart(kind);
  AppendUint64(key, id);
  return key;
}

std::string NameKey(std::string_view path) { return EncodePart(kName).append(path); }

std::unique_ptr<Cursor> EntriesOf(const SpaceReader& reader, std::string_view kind) {
  return reader.NewCursor(kCatalogSpace, KeyRange::Prefix(EncodePart(kind)));
}

}  // namespace

StoredCatalog ReadCatalog(const SpaceReader& reader) {
  StoredCatalog catalog;
  if (const auto bytes = reader.Get(kCatalogSpace, EncodePart(kDatabase))) {
    catalog.database = DecodeRecord<DatabaseRecord>(*bytes);
  }
  for (auto name = EntriesOf(reader, kName); name->valid(); name->Next()) {
    catalog.names.emplace(name->key().substr(PartSize(name->key())),
                          DecodeRecord<NameRecord>(name->value()));
  }
  for (auto space = EntriesOf(reader, kLooseSpace); space->valid(); space->Next()) {
    catalog.loose_spaces.push_back(DecodeRecord<Space>(space->value()));
  }
  return catalog;
}

std::optional<TableRecord> ReadTableRecord(const SpaceReader& reader, uint32_t table) {
  const std::optional<std::string> bytes = reader.Get(kCatalogSpace, Key(kTable, table));
  if (!bytes) return std::nullopt;
  return DecodeRecord<TableRecord>(*bytes);
}

void CatalogChange::PutName(std::string_view path, const NameRecord& record) {
  writes_[NameKey(path)] = EncodeRecord(record);
}

void CatalogChange::EraseName(std::string_view path) { writes_[NameKey(path)].reset(); }

void CatalogChange::PutTable(const TableRecord& record) {
  writes_[Key(kTable, record.id)] = EncodeRecord(record);
}

void CatalogChange::EraseTable(uint32_t table) { writes_[Key(kTable, table)].reset(); }

void CatalogChange::PutLooseSpace(const Space& space) {
  writes_[Key(kLooseSpace, space.id)] = EncodeRecord(space);
}

void CatalogChange::EraseLooseSpace(const Space& space) {
  writes_[Key(kLooseSpace, space.id)].reset();
}

void CatalogChange::Commit(Engine& engine, const DatabaseRecord& database) const {
  // The id 0 is that of the namespace /sys, so no table has it.
  engine.Transact({.table = 0, .rows = {&kDatabase, 1}}, Durability::kDurable,
                  [&](Transaction& txn) {
                    txn.Put(kCatalogSpace, EncodePart(kDatabase), EncodeRecord(database));
                    for (const auto& [key, value] : writes_) {
                      if (value) {
                        txn.Put(kCatalogSpace, key, {}, *value);
                      } else {
                        txn.Erase(kCatalogSpace, key);
                      }
                    }
                  });
}

}  // namespace colonnade
