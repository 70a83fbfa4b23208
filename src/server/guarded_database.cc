#include <algorithm>

#include "api/forwarding_transaction.h"
#include "model/path.h"
#include "objects/registry.h"
#include "server/guards.h"

namespace colonnade::server {
namespace {

class GuardedTransaction final : public ForwardingTransaction {
 public:
  GuardedTransaction(std::shared_ptr<Transaction> transaction, std::shared_ptr<const Rights> rights)
      : ForwardingTransaction(Guard(transaction, std::move(rights))),
        transaction_(std::move(transaction)) {}

  // Each of its reads and writes has needed its own grant.
  void Commit() override { transaction_->Commit(); }
  void Rollback() override { transaction_->Rollback(); }
  bool has_ended() const override { return transaction_->has_ended(); }

 private:
  const std::shared_ptr<Transaction> transaction_;
};

class GuardedDatabase final : public Database {
 public:
  GuardedDatabase(std::shared_ptr<Database> database, std::shared_ptr<const Rights> rights)
      : database_(std::move(database)), rights_(std::move(rights)) {}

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

  // A snapshot needs no grant, since it shows nothing without a table.
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return database_->TakeSnapshot(); }

  std::shared_ptr<const void> identity() const override { return database_->identity(); }

  std::shared_ptr<Transaction> Begin() override {
    return std::make_shared<GuardedTransaction>(database_->Begin(), rights_);
  }

  void SetReadOnly(bool read_only) override { With(Level::kAdmin, "/").SetReadOnly(read_only); }
  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return With(Level::kAdmin, "/").Backup(directory, options);
  }
  FileReport VerifyFiles(std::stop_token stop) override {
    return With(Level::kAdmin, "/").VerifyFiles(stop);
  }
  Stream<ServerStatus> Servers() override { return With(Level::kAdmin, "/").Servers(); }
  Health CheckHealth() override { return database_->CheckHealth(); }

  std::unique_ptr<TrackedQuery> TrackQuery(std::string text, std::string /*owner*/) override {
    return database_->TrackQuery(std::move(text), rights_->identity());
  }

  std::vector<QueryStatus> Queries() override {
    std::vector<QueryStatus> queries = database_->Queries();
    if (rights_->Allow(Level::kAdmin, "/")) return queries;
    std::erase_if(queries, [this](const QueryStatus& query) { return !IsOwn(query); });
    return queries;
  }

  void KillQuery(int64_t id) override {
    if (std::ranges::count(Queries(), id, &QueryStatus::id) == 0) With(Level::kAdmin, "/");
    database_->KillQuery(id);
  }

 private:
  // Work that no client started has no owner, and a certificate may have no name.
  bool IsOwn(const QueryStatus& query) const {
    return !query.owner.empty() && query.owner == rights_->identity();
  }

  // Returns the database if the identity has the level in the namespace, and else throws.
  Database& With(Level level, std::string_view path) const {
    rights_->Require(level, CanonicalPath(path));
    return *database_;
  }
  // Returns the database if the identity has the level in the table's namespace, and else throws.
  Database& ForTable(Level level, std::string_view path) const {
    rights_->Require(level, ParentPath(CanonicalPath(path)));
    return *database_;
  }
  // Returns the database if the identity may know of the namespace, and else throws.
  Database& Revealing(std::string_view path) const {
    return rights_->Reveal(CanonicalPath(path)) ? *database_ : With(Level::kRead, path);
  }
  // Returns the database if the identity may open the table, and else throws. Everyone may open the
  // object stores' definitions, because that table is guarded row by row.
  Database& Opening(std::string_view path) const {
    return CanonicalPath(path) == objects::kRegistryTable ? *database_
                                                          : ForTable(Level::kRead, path);
  }

  const std::shared_ptr<Database> database_;
  const std::shared_ptr<const Rights> rights_;
};

}  // namespace

std::shared_ptr<Database> Guard(std::shared_ptr<Database> database,
                                std::shared_ptr<const Rights> rights) {
  return std::make_shared<GuardedDatabase>(std::move(database), std::move(rights));
}

void PrepareForGuards(Database& database) { objects::OpenRegistryTable(database); }

}  // namespace colonnade::server
