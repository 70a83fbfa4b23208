#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>

#include "exec/task.h"
#include "hypertable/mutations.h"
#include "protocols/hypertable/future.h"
#include "server/scanner.h"
#include "thrift/pending_cells.h"

// The two producers of a future's results. They work on the shared pool. Thread-safe.
namespace colonnade::thrift {

class AsyncScanner final : public server::Handle,
                           public std::enable_shared_from_this<AsyncScanner> {
 public:
  static constexpr Code kBadId = Code::kBadScannerId;
  static constexpr std::string_view kName = "asynchronous scanner";

  // `id` is the one that the client will know it by.
  static std::shared_ptr<AsyncScanner> Start(int64_t id, std::shared_ptr<server::Scanner> scanner,
                                             std::shared_ptr<Future> future);

  AsyncScanner(int64_t id, std::shared_ptr<server::Scanner> scanner,
               std::shared_ptr<Future> future);
  ~AsyncScanner() override;

  // Ends the scan, and withdraws its results other than an error.
  void Cancel();

  // It is in use while it works, and while its future is in use.
  void Poll() override;
  // Those of the scan, and of its results in the future.
  size_t held_bytes() const override { return account_ ? account_->bytes() : 0; }
  void Shrink() override;
  // Unless its last result has been taken, an error takes the place of its results.
  bool Evict(std::string_view reason) override;
  // To close it would withdraw that error, so it is forgotten only with its future's last result.
  bool has_expired() const override { return is_evicted_ && future_->IsEmpty(); }

 private:
  void EndScan();
  void Resume();
  // Offers results until the future is full.
  void Produce(const std::weak_ptr<AsyncScanner>& self);
  AsyncResult NextResult();

  const int64_t id_;
  const std::shared_ptr<Future> future_;
  const std::shared_ptr<MemoryAccount> account_;
  std::atomic<bool> is_evicted_ = false;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> stop_with_future_;
  std::mutex mutex_;
  std::shared_ptr<server::Scanner> scanner_;  // The task's own while it runs.
  Task task_;
};

class AsyncMutator final : public server::Handle {
 public:
  static constexpr Code kBadId = Code::kBadMutatorId;
  static constexpr std::string_view kName = "asynchronous mutator";

  AsyncMutator(int64_t id, std::shared_ptr<Table> table, const WriterOptions& options,
               std::shared_ptr<Future> future);
  // Flushes, and waits.
  ~AsyncMutator() override;

  // Checks the cells as a Writer does.
  void Write(std::span<const CellView> cells);
  // Starts a flush, unless nothing is buffered, once the one before has ended.
  void Flush();
  // From now on nothing is written.
  void Cancel();

  size_t held_bytes() const override { return pending_bytes_; }
  bool Evict(std::string_view reason) override;
  bool is_writer() const override { return true; }

 private:
  void CountPending();
  void StartFlush();

  const int64_t id_;
  const std::shared_ptr<Table> table_;
  const std::shared_ptr<Future> future_;
  std::mutex mutex_;
  hypertable::MutationTranslator translator_{*table_};
  PendingCells pending_;
  MemoryCharge charge_;
  std::atomic<size_t> pending_bytes_ = 0;
  bool is_cancelled_ = false;
  Task task_;
};

}  // namespace colonnade::thrift
