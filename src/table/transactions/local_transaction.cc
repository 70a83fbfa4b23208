#include "table/transactions/local_transaction.h"

#include <utility>

#include "api/forwarding_transaction.h"
#include "table/local_table.h"
#include "table/transactions/open_transaction.h"

namespace colonnade {
namespace {

class LocalTransaction final : public ForwardingTransaction {
 public:
  LocalTransaction(std::shared_ptr<Core> core, std::shared_ptr<Database> database)
      : ForwardingTransaction(std::move(database)),
        core_(std::move(core)),
        open_(new OpenTransaction(core_), DeleteUnlessInherited()) {}
  ~LocalTransaction() override { open_->Rollback(); }

  void Commit() override { open_->Commit(); }
  void Rollback() override { open_->Rollback(); }
  bool has_ended() const override { return open_->has_ended(); }

  std::shared_ptr<const Snapshot> TakeSnapshot() override { return open_->SnapshotOf(nullptr); }

  std::shared_ptr<Table> OpenTable(std::string_view path) override {
    return NewLocalTable(core_, Find(path), open_);
  }

  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    ForwardingTransaction::CreateTable(path, schema);
    open_->FollowCatalog();
    return OpenTable(path);
  }

  void DropTable(std::string_view path) override {
    const std::shared_ptr<TableState> table = Find(path);
    ForwardingTransaction::DropTable(path);
    open_->Forget(*table);
  }

 private:
  std::shared_ptr<TableState> Find(std::string_view path) const {
    core_->owner.Check();
    core_->catalog.Refresh();
    return core_->catalog.GetTable(path);
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<OpenTransaction> open_;
};

}  // namespace

std::shared_ptr<Transaction> BeginLocalTransaction(std::shared_ptr<Core> core,
                                                   std::shared_ptr<Database> database) {
  return {new LocalTransaction(std::move(core), std::move(database)), DeleteUnlessInherited()};
}

}  // namespace colonnade
