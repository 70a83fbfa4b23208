#include <fmt/format.h>

#include <algorithm>

#include "access/guards.h"
#include "api/health.h"
#include "model/path.h"
#include "objects/registry.h"

namespace colonnade::access {
namespace {

class GuardedDatabase final : public Database, public HealthReporter {
 public:
  GuardedDatabase(std::shared_ptr<Database> database, std::shared_ptr<const Rights> rights)
      : database_(std::move(database)),
        rights_(std::move(rights)),
        signature_(fmt::format("{:?}: ", rights_->identity())) {}

  void CreateNamespace(std::string_view path) override {
    With(Level::kAdmin, path).CreateNamespace(path);
  }
  void DropNamespace(std::string_view path) override {
    With(Level::kAdmin, path).DropNamespace(path);
  }
  bool NamespaceExists(std::string_view path) override {
    return Revealing(path).NamespaceExists(path);
  }

  std::vector<NamespaceEntry> List(std::string_view path) override {
    std::vector<NamespaceEntry> entries = Revealing(path).List(path);
    if (rights_->Allow(Level::kRead, CanonicalPath(path))) return entries;
    std::erase_if(entries, [&](const NamespaceEntry& entry) {
      return !entry.is_namespace || !rights_->Reveal(JoinPath(path, entry.name));
    });
    return entries;
  }

  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    return Guard(ForTable(Level::kAdmin, path).CreateTable(path, schema), rights_);
  }
  std::shared_ptr<Table> OpenTable(std::string_view path) override {
    return Guard(Opening(path).OpenTable(path), rights_);
  }
  void DropTable(std::string_view path) override { ForTable(Level::kAdmin, path).DropTable(path); }
  void RenameTable(std::string_view path, std::string_view new_path) override {
    ForTable(Level::kAdmin, path);
    ForTable(Level::kAdmin, new_path).RenameTable(path, new_path);
  }
  bool TableExists(std::string_view path) override { return Opening(path).TableExists(path); }

  // It shows nothing without a table.
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return database_->TakeSnapshot(); }

  void SetReadOnly(bool read_only) override { With(Level::kAdmin, "/").SetReadOnly(read_only); }
  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return With(Level::kAdmin, "/").Backup(directory, options);
  }
  FileReport VerifyFiles(std::stop_token stop) override {
    return With(Level::kAdmin, "/").VerifyFiles(stop);
  }
  Stream<ServerStatus> Servers() override { return With(Level::kAdmin, "/").Servers(); }
  Health CheckHealth() override { return HealthOf(*database_); }

  std::unique_ptr<TrackedQuery> TrackQuery(std::string text) override {
    return database_->TrackQuery(signature_ + text);
  }

  std::vector<QueryStatus> Queries() override {
    std::vector<QueryStatus> queries = database_->Queries();
    if (rights_->Allow(Level::kAdmin, "/")) return queries;
    std::erase_if(queries,
                  [this](const QueryStatus& query) { return !query.text.starts_with(signature_); });
    return queries;
  }

  void KillQuery(int64_t id) override {
    if (std::ranges::count(Queries(), id, &QueryStatus::id) == 0) With(Level::kAdmin, "/");
    database_->KillQuery(id);
  }

 private:
  // These return the database, or throw.
  Database& With(Level level, std::string_view path) const {
    rights_->Require(level, CanonicalPath(path));
    return *database_;
  }
  Database& ForTable(Level level, std::string_view path) const {
    rights_->Require(level, ParentPath(CanonicalPath(path)));
    return *database_;
  }
  Database& Revealing(std::string_view path) const {
    return rights_->Reveal(CanonicalPath(path)) ? *database_ : With(Level::kRead, path);
  }
  Database& Opening(std::string_view path) const {
    return CanonicalPath(path) == objects::kRegistryTable ? *database_  // Its rows are guarded.
                                                          : ForTable(Level::kRead, path);
  }

  const std::shared_ptr<Database> database_;
  const std::shared_ptr<const Rights> rights_;
  const std::string signature_;  // Starts the text of each query, and so says whose it is.
};

}  // namespace

std::shared_ptr<Database> Guard(std::shared_ptr<Database> database,
                                std::shared_ptr<const Rights> rights) {
  return std::make_shared<GuardedDatabase>(std::move(database), std::move(rights));
}

void PrepareForGuards(Database& database) { objects::OpenRegistryTable(database); }

}  // namespace colonnade::access
