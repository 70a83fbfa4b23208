#include "copy/source.h"
#include "copy/table_copy.h"
#include "model/path.h"
#include "objects/registry.h"

namespace colonnade::copy {
namespace {

class DatabaseSource final : public Source {
 public:
  explicit DatabaseSource(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  bool TableExists(const std::string& path) override { return database_->TableExists(path); }

  std::vector<NamespaceEntry> List(const std::string& path) override {
    std::vector<NamespaceEntry> entries = database_->List(path);
    std::erase_if(entries, [&](const NamespaceEntry& entry) {
      return JoinPath(path, entry.name) == kNotesTable ||
             JoinPath(path, entry.name) == objects::kRegistryTable;
    });
    return entries;
  }

  Schema GetSchema(const std::string& table) override {
    return database_->OpenTable(table)->GetSchema();
  }
  std::vector<IndexDefinition> Indexes(const std::string& table) override {
    return database_->OpenTable(table)->Indexes();
  }
  std::vector<Split> Splits(const std::string& table) override {
    return database_->OpenTable(table)->Splits();
  }

  void Scan(const std::string& table, const RowInterval& rows,
            absl::FunctionRef<bool(const CellView&)> take) override {
    for (const CellView& cell :
         database_->OpenTable(table)->Scan({.row_intervals = {rows}, .do_not_cache = true})) {
      if (!take(cell)) return;
    }
  }

 private:
  const std::shared_ptr<Database> database_;
};

}  // namespace

std::unique_ptr<Source> SourceOf(std::shared_ptr<Database> database) {
  return std::make_unique<DatabaseSource>(std::move(database));
}

}  // namespace colonnade::copy
