#include "table/local_database.h"

#include "table/activity.h"
#include "table/catalog/schema_rules.h"
#include "table/local_snapshot.h"
#include "table/local_table.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/clock_setback.h"
#include "table/maintenance/guards.h"
#include "table/maintenance/maintenance_thread.h"
#include "table/maintenance/repair.h"
#include "table/transactions/local_transaction.h"

namespace colonnade {
namespace {

// A core that has been repaired, with its maintenance thread.
class RunningCore {
 public:
  RunningCore(std::unique_ptr<Engine> engine, const Options& options)
      : core_(std::make_shared<Core>(std::move(engine), options)) {
    MigrateGuards(*core_);
    LoadReadTimes(*core_);
    FollowClock(core_);
    // No read uses an index that is unfinished or outdated, so only a salvage has to be repaired.
    if (!options.read_only || core_->engine->HasLostCommits()) RepairTables(core_);
    maintenance_.emplace(core_,
                         options.read_only ? std::chrono::milliseconds() : options.sweep_interval);
  }
  RunningCore(const RunningCore&) = delete;
  RunningCore& operator=(const RunningCore&) = delete;

  ~RunningCore() {
    maintenance_.reset();
    try {
      StoreReadTimes(*core_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is as after a crash.
    }
  }

  Core& core() const { return *core_; }

 private:
  const std::shared_ptr<Core> core_;
  std::optional<MaintenanceThread> maintenance_;
};

// Returns a core that runs for as long as anyone holds it. A child of fork() never closes it.
std::shared_ptr<Core> StartCore(std::unique_ptr<Engine> engine, const Options& options) {
  const std::shared_ptr<RunningCore> running(new RunningCore(std::move(engine), options),
                                             DeleteUnlessInherited());
  return {running, &running->core()};
}

class LocalDatabase final : public Database {
 public:
  explicit LocalDatabase(std::shared_ptr<Core> core) : core_(std::move(core)) {}

  void CreateNamespace(std::string_view path) override { catalog().CreateNamespace(path); }
  void DropNamespace(std::string_view path) override { catalog().DropNamespace(path); }
  bool NamespaceExists(std::string_view path) override { return catalog().NamespaceExists(path); }
  std::vector<NamespaceEntry> List(std::string_view path) override { return catalog().List(path); }

  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    const std::shared_ptr<TableState> table =
        catalog().CreateTable(path, DefineSchema(schema, core_->expiry.Now()));
    if (core_->packing) AllowPacks(*core_, *table, {});
    return NewLocalTable(core_, table);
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
    core_->owner.Check();
    FollowClock(core_);
    return std::make_shared<LocalSnapshot>(core_);
  }

  std::shared_ptr<const void> identity() const override { return core_; }

  std::shared_ptr<Transaction> Begin() override {
    core_->owner.Check();
    FollowClock(core_);
    return BeginLocalTransaction(core_, std::make_shared<LocalDatabase>(*this));
  }

  void SetReadOnly(bool read_only) override { catalog().SetReadOnly(read_only); }

  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return engine().Backup(directory, options);
  }
  FileReport VerifyFiles(std::stop_token stop) override { return engine().VerifyFiles(stop); }

  std::unique_ptr<TrackedQuery> TrackQuery(std::string text, std::string owner) override {
    return activity().Track(std::move(text), std::move(owner));
  }
  std::vector<QueryStatus> Queries() override { return activity().Queries(); }
  void KillQuery(int64_t id) override { activity().Kill(id); }

  Stream<ServerStatus> Servers() override { return activity().Servers(); }

 private:
  Catalog& catalog() const {
    core_->owner.Check();
    core_->catalog.Refresh();
    return core_->catalog;
  }
  Engine& engine() const {
    core_->owner.Check();
    return *core_->engine;
  }
  Activity& activity() const {
    core_->owner.Check();
    return *activity_;
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<Activity> activity_ = std::make_shared<Activity>(core_);
};

}  // namespace

std::shared_ptr<Database> OpenLocalDatabase(std::unique_ptr<Engine> engine,
                                            const Options& options) {
  return {new LocalDatabase(StartCore(std::move(engine), options)), DeleteUnlessInherited()};
}

}  // namespace colonnade
