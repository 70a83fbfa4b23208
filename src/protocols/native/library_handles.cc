#include "protocols/native/library_handles.h"

#include <fmt/core.h>

#include <absl/cleanup/cleanup.h>
#include <mutex>

#include "model/path.h"
#include "model/text.h"
#include "thrift/packed_cells.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

struct TableHandle final : server::Handle {
  explicit TableHandle(std::shared_ptr<Table> opened) : table(std::move(opened)) {}

  const std::shared_ptr<Table> table;
};

// Holds something that keeps old data from being freed, until it has been idle for too long.
template <class Object>
class ExpiringHandle : public server::Handle {
 public:
  // Once it has expired, Get() throws `code`.
  ExpiringHandle(std::shared_ptr<Object> object, std::string_view name, Code code)
      : object_(std::move(object)), name_(name), code_(code) {}

  std::shared_ptr<Object> Get() const {
    const std::lock_guard lock(mutex_);
    if (object_) return object_;
    throw Error(code_, fmt::format("the {} expired because {}", name_, expiry_reason_));
  }

  // A read that is open shares the object, and counts as a use.
  void Poll() override {
    const std::lock_guard lock(mutex_);
    if (object_.use_count() > 1) Touch();
  }

  bool Evict(std::string_view reason) override {
    const std::lock_guard lock(mutex_);
    if (!object_) return false;
    object_.reset();
    expiry_reason_ = reason;
    return true;
  }

  bool has_expired() const override {
    const std::lock_guard lock(mutex_);
    return !object_;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Object> object_;
  const std::string_view name_;
  const Code code_;
  std::string expiry_reason_;
};

struct SnapshotHandle final : ExpiringHandle<const Snapshot> {
  static constexpr Code kBadId = Code::kBadSnapshot;
  static constexpr std::string_view kName = "snapshot";

  explicit SnapshotHandle(std::shared_ptr<const Snapshot> snapshot)
      : ExpiringHandle(std::move(snapshot), kName, Code::kBadSnapshot) {}
};

struct TransactionHandle final : ExpiringHandle<Transaction> {
  explicit TransactionHandle(std::shared_ptr<Transaction> transaction)
      : ExpiringHandle(std::move(transaction), "transaction", Code::kLimitExceeded) {}
};

std::shared_ptr<Transaction> TransactionOf(const server::Request& request, int64_t id) {
  if (const auto handle = request.handles().Find<TransactionHandle>(id)) return handle->Get();
  throw Error(Code::kConflict,
              "the transaction was undone when its connection was lost: run it again");
}

}  // namespace

int64_t BeginTransaction(const server::Request& request) {
  return request.handles().Add(std::make_shared<TransactionHandle>(request.database().Begin()));
}

void CommitTransaction(const server::Request& request, int64_t transaction) {
  const absl::Cleanup close = [&] { request.handles().CloseAny(transaction); };
  TransactionOf(request, transaction)->Commit();
}

std::shared_ptr<Database> DatabaseOf(const server::Request& request, int64_t transaction) {
  return transaction == 0 ? request.session().shared_database()
                          : TransactionOf(request, transaction);
}

rpc::TableRef Refer(const server::Request& request, std::shared_ptr<Table> table,
                    const std::string& path, int64_t transaction) {
  rpc::TableRef ref;
  ref.path = CanonicalPath(path);
  ref.id = table->Id();
  ref.transaction = transaction;
  ref.handle = request.handles().Add(std::make_shared<TableHandle>(std::move(table)));
  return ref;
}

std::shared_ptr<Table> TableOf(const server::Request& request, const rpc::TableRef& ref) {
  // To use a table is to use its transaction, which may have expired.
  if (ref.transaction != 0) {
    if (const auto handle = request.handles().Find<TransactionHandle>(ref.transaction))
      handle->Get();
  }
  if (const auto handle = request.handles().Find<TableHandle>(ref.handle)) return handle->table;
  std::shared_ptr<Table> table = DatabaseOf(request, ref.transaction)->OpenTable(ref.path);
  if (table->Id() != ref.id) {
    throw Error(Code::kTableNotFound, fmt::format("{} is another table now", Quoted(ref.path)));
  }
  return table;
}

int64_t HoldSnapshot(const server::Request& request, int64_t transaction) {
  return request.handles().Add(
      std::make_shared<SnapshotHandle>(DatabaseOf(request, transaction)->TakeSnapshot()));
}

ReadOptions ReadOptionsOf(const server::Request& request, int64_t snapshot) {
  return {snapshot == 0 ? nullptr : request.handles().Get<SnapshotHandle>(snapshot)->Get(),
          request.stop()};
}

rpc::ScanPage FirstPage(const server::Request& request, std::string listed_as,
                        const ReadOptions& options, server::StartRead start) {
  const auto scanner =
      server::StartScanner(request.session(), std::move(listed_as), options, start);
  rpc::ScanPage page = NextPage(*scanner, nullptr);
  if (!page.is_last || options.will_rewind) page.scan = request.handles().Add(scanner);
  return page;
}

rpc::ScanPage NextPage(server::Scanner& scanner, const std::stop_token* stop) {
  CellPacker packer;
  const auto take = [&packer](const CellView& cell) {
    if (packer.bytes() != 0 && packer.bytes() + cell.bytes() > server::kScanBatchBytes)
      return false;
    packer.Add(cell);
    return true;
  };
  rpc::ScanPage page;
  page.is_last = stop != nullptr ? scanner.Fetch(take, *stop) : scanner.FetchLoaded(take);
  page.cells = std::move(packer).Finish();
  if (page.is_last && scanner.summary()) page.__set_summary(ToWire(*scanner.summary()));
  return page;
}

}  // namespace colonnade::thrift
