#include "protocols/native/library_handles.h"

#include <fmt/core.h>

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

class SnapshotHandle final : public server::Handle {
 public:
  static constexpr Code kBadId = Code::kBadSnapshot;
  static constexpr std::string_view kName = "snapshot";

  explicit SnapshotHandle(std::shared_ptr<const Snapshot> taken) : snapshot_(std::move(taken)) {}

  std::shared_ptr<const Snapshot> Get() const {
    const std::lock_guard lock(mutex_);
    if (snapshot_) return snapshot_;
    throw Error(Code::kBadSnapshot, "the snapshot expired because " + expiry_reason_);
  }

  // A read that is open shares the snapshot, and counts as a use.
  void Poll() override {
    const std::lock_guard lock(mutex_);
    if (snapshot_.use_count() > 1) Touch();
  }

  bool Evict(std::string_view reason) override {
    const std::lock_guard lock(mutex_);
    if (!snapshot_) return false;
    snapshot_.reset();
    expiry_reason_ = reason;
    return true;
  }

  bool has_expired() const override {
    const std::lock_guard lock(mutex_);
    return !snapshot_;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::string expiry_reason_;
};

}  // namespace

rpc::TableRef Refer(const server::Request& request, std::shared_ptr<Table> table,
                    const std::string& path) {
  rpc::TableRef ref;
  ref.path = CanonicalPath(path);
  ref.id = table->Id();
  ref.handle = request.handles().Add(std::make_shared<TableHandle>(std::move(table)));
  return ref;
}

std::shared_ptr<Table> TableOf(const server::Request& request, const rpc::TableRef& ref) {
  if (const auto handle = request.handles().Find<TableHandle>(ref.handle)) return handle->table;
  std::shared_ptr<Table> table = request.database().OpenTable(ref.path);
  if (table->Id() != ref.id) {
    throw Error(Code::kTableNotFound, fmt::format("{} is another table now", Quoted(ref.path)));
  }
  return table;
}

int64_t HoldSnapshot(const server::Request& request) {
  return request.handles().Add(std::make_shared<SnapshotHandle>(request.database().TakeSnapshot()));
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
