#include "table/catalog/catalog_store.h"

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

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
  catalog.database = ReadDatabaseRecord(reader);
  for (auto name = EntriesOf(reader, kName); name->valid(); name->Next()) {
    catalog.names.emplace(name->key().substr(PartSize(name->key())),
                          DecodeRecord<NameRecord>(name->value()));
  }
  for (auto space = EntriesOf(reader, kLooseSpace); space->valid(); space->Next()) {
    catalog.loose_spaces.push_back(DecodeRecord<Space>(space->value()));
  }
  return catalog;
}

std::optional<DatabaseRecord> ReadDatabaseRecord(const SpaceReader& reader) {
  const std::optional<std::string> bytes = reader.Get(kCatalogSpace, kCatalogHead);
  return bytes ? std::optional(DecodeRecord<DatabaseRecord>(*bytes)) : std::nullopt;
}

std::optional<TableRecord> ReadTableRecord(const SpaceReader& reader, uint32_t table) {
  const std::optional<std::string> bytes = reader.Get(kCatalogSpace, Key(kTable, table));
  if (!bytes) return std::nullopt;
  return DecodeRecord<TableRecord>(*bytes);
}

std::map<uint32_t, TableRecord> ReadTableRecords(const SpaceReader& reader) {
  std::map<uint32_t, TableRecord> records;
  for (auto table = EntriesOf(reader, kTable); table->valid(); table->Next()) {
    const auto record = DecodeRecord<TableRecord>(table->value());
    records[record.id] = record;
  }
  return records;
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

bool CatalogChange::Commit(Engine& engine, const DatabaseRecord& database) const {
  bool is_next = false;
  std::vector<RowClaim> claims = {kCatalogClaim};
  if (rider_.write) claims.push_back(rider_.claim);
  engine.TransactAcross(claims, Durability::kDurable, [&](EngineTransaction& txn) {
    is_next = RevisionIn(txn) + 1 == database.revision;
    if (!is_next) return;
    txn.Put(kCatalogSpace, kCatalogHead, EncodeRecord(database));
    for (const auto& [key, value] : writes_) {
      if (value) {
        txn.Put(kCatalogSpace, key, {}, *value);
      } else {
        txn.Erase(kCatalogSpace, key);
      }
    }
    if (!rider_.write) return;
    txn.SelectClaim(1);
    rider_.write(txn);
  });
  return is_next;
}

}  // namespace colonnade
