#include "table/local_database.h"

#include "table/activity.h"
#include "table/catalog/schema_rules.h"
#include "table/local_snapshot.h"
#include "table/local_table.h"
#include "table/upkeep/caretaker.h"

namespace colonnade {
namespace {

// Returns a core whose caretaker runs for as long as anyone else holds it.
std::shared_ptr<Core> StartCore(std::unique_ptr<Engine> engine, const Options& options) {
  const auto core = std::make_shared<Core>(std::move(engine), options);
  return {std::make_shared<Caretaker>(core, options.sweep_interval), core.get()};
}

class LocalDatabase final : public Database {
 public:
  explicit LocalDatabase(std::shared_ptr<Core> core) : core_(std::move(core)) {}

  void CreateNamespace(std::string_view path) override { catalog().CreateNamespace(path); }
  void DropNamespace(std::string_view path) override { catalog().DropNamespace(path); }
  bool NamespaceExists(std::string_view path) override { return catalog().NamespaceExists(path); }
  std::vector<NamespaceEntry> List(std::string_view path) override { return catalog().List(path); }

  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    return NewLocalTable(core_, catalog().CreateTable(path, DefineSchema(schema, core_->clock())));
  }
  std::shared_ptr<Table> OpenTable(std::string_view path) override {
    return NewLocalTable(core_, catalog().GetTable(path));
  }
  void DropTable(std::string_view path) override { catalog().DropTable(path); }
  void RenameTable(std::string_view path, std::string_view new_path) override {
    catalog().RenameTable(path, new_path);
  }
  bool TableExists(std::string_view path) override { return catalog().FindTable(path) != nullptr; }

  std::shared_ptr<const Snapshot> TakeSnapshot() override {
    return std::make_shared<LocalSnapshot>(core_);
  }

  void SetReadOnly(bool read_only) override { catalog().SetReadOnly(read_only); }

  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return core_->engine->Backup(directory, options);
  }
  FileReport VerifyFiles(std::stop_token stop) override { return core_->engine->VerifyFiles(stop); }

  std::unique_ptr<TrackedQuery> TrackQuery(std::string text) override {
    return activity_->Track(std::move(text));
  }
  std::vector<QueryStatus> Queries() override { return activity_->Queries(); }
  void KillQuery(int64_t id) override { activity_->Kill(id); }

  Stream<ServerStatus> Servers() override { return activity_->Servers(); }

 private:
  Catalog& catalog() const {
    core_->catalog.Refresh();
    return core_->catalog;
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<Activity> activity_ = std::make_shared<Activity>(core_);
};

}  // namespace

std::shared_ptr<Database> OpenLocalDatabase(std::unique_ptr<Engine> engine,
                                            const Options& options) {
  return std::make_shared<LocalDatabase>(StartCore(std::move(engine), options));
}

}  // namespace colonnade
