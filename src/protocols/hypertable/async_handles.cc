#include "protocols/hypertable/async_handles.h"

#include <absl/cleanup/cleanup.h>

namespace colonnade::thrift {
namespace {

// Returns the failure of `work`, if it has one.
template <class Work>
std::optional<Error> FailureOf(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return Error(Code::kExternal, error.what());
  }
}

}  // namespace

std::shared_ptr<AsyncScanner> AsyncScanner::Start(int64_t id,
                                                  std::shared_ptr<server::Scanner> scanner,
                                                  std::shared_ptr<Future> future) {
  future->Begin(id);
  auto started = std::make_shared<AsyncScanner>(id, std::move(scanner), std::move(future));
  started->Resume();
  return started;
}

AsyncScanner::AsyncScanner(int64_t id, std::shared_ptr<server::Scanner> scanner,
                           std::shared_ptr<Future> future)
    : id_(id),
      future_(std::move(future)),
      account_(scanner->account()),
      stop_with_future_(future_->cancellation(), [this] { stop_.request_stop(); }),
      scanner_(std::move(scanner)) {}

AsyncScanner::~AsyncScanner() {
  Cancel();
  future_->Withdraw(id_, /*keep_errors=*/false);
}

void AsyncScanner::Cancel() {
  EndScan();
  future_->Withdraw(id_, /*keep_errors=*/true);
}

void AsyncScanner::Poll() {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !task_.done()) return Touch();
  if (future_->last_use() > last_use()) Touch(future_->last_use());
  if (!scanner_) return;
  if (stop_.stop_requested()) return scanner_.reset();  // Its future was cancelled.
  scanner_->Poll();
  if (!scanner_->was_killed()) return;
  lock.unlock();
  EndScan();
  future_->FailScan(id_, Error(Code::kCancelled, "the query was killed"));
}

void AsyncScanner::Shrink() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && scanner_) scanner_->Shrink();
}

bool AsyncScanner::Evict(std::string_view reason) {
  if (is_evicted_) return false;
  is_evicted_ = true;
  EndScan();
  return future_->FailScan(id_, server::Scanner::Expiry(reason));
}

void AsyncScanner::EndScan() {
  stop_.request_stop();
  const std::lock_guard lock(mutex_);
  task_.Settle();
  scanner_.reset();
}

void AsyncScanner::Resume() {
  const std::lock_guard lock(mutex_);
  if (!stop_.stop_requested()) task_.Start([this, self = weak_from_this()] { Produce(self); });
}

void AsyncScanner::Produce(const std::weak_ptr<AsyncScanner>& self) {
  const auto resume = [self] {
    if (const std::shared_ptr<AsyncScanner> scanner = self.lock()) scanner->Resume();
  };
  for (bool goes_on = true; goes_on && future_->AskForRoom(id_, resume);) {
    AsyncResult result = NextResult();
    if (stop_.stop_requested()) return;
    const bool is_last = result.is_last;
    goes_on = future_->Offer(std::move(result), resume) && !is_last;
  }
}

AsyncResult AsyncScanner::NextResult() {
  AsyncResult result{.id = id_, .is_scan = true, .charge = MemoryCharge(account_)};
  const auto take = [&cells = result.cells](const CellView& cell) {
    if (!cells.empty() && cells.bytes() + cell.bytes() > server::kScanBatchBytes) return false;
    cells.push_back(cell);
    return true;
  };
  result.error = FailureOf([&] { result.is_last = scanner_->Fetch(take, stop_.get_token()); });
  if (result.error) result.cells.clear();
  result.charge.Set(result.cells.bytes());
  return result;
}

AsyncMutator::AsyncMutator(int64_t id, std::shared_ptr<Table> table, const WriterOptions& options,
                           std::shared_ptr<Future> future)
    : id_(id),
      table_(std::move(table)),
      future_(std::move(future)),
      pending_(table_, options.ignore_unknown_families) {
  table_->NewWriter();  // A client that may not write is told now, and not through its future.
}

AsyncMutator::~AsyncMutator() {
  Flush();
  task_.Settle();
  future_->Disown(id_);
}

void AsyncMutator::Write(std::span<const CellView> cells) {
  constexpr size_t kFlushBytes = 10'000'000;
  const std::lock_guard lock(mutex_);
  if (pending_.cells().bytes() >= kFlushBytes) StartFlush();
  const absl::Cleanup count = [this] { CountPending(); };  // Also of the cells before a bad one.
  translator_.TranslateInto(cells, [this](std::span<const CellView> good) { pending_.Add(good); });
}

bool AsyncMutator::Evict(std::string_view /*reason*/) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && task_.done()) StartFlush();
  return false;
}

void AsyncMutator::CountPending() {
  pending_bytes_ = pending_.cells().bytes();
  charge_.Set(pending_bytes_);
}

void AsyncMutator::Flush() {
  const std::lock_guard lock(mutex_);
  StartFlush();
}

void AsyncMutator::Cancel() {
  {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = true;
    task_.Settle();
  }
  future_->Withdraw(id_, /*keep_errors=*/true);
}

void AsyncMutator::StartFlush() {
  if (pending_.cells().empty()) return;
  const std::optional<Error> table_error = FailureOf([this] { pending_.FollowSchema(); });
  const auto cells = std::make_shared<CellBatch>(pending_.Take());
  CountPending();
  if (is_cancelled_ || future_->cancellation().stop_requested()) return;
  future_->Begin(id_);
  task_.Start([this, cells, table_error] {
    future_->Offer({.id = id_, .error = table_error ? table_error : FailureOf([&] {
                                 table_->Write(*cells);
                               })});
  });
}

}  // namespace colonnade::thrift
