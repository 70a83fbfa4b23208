#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>

#include "api/hypertable_cells.h"
#include "exec/task.h"
#include "thrift/server/future.h"
#include "thrift/server/scanner.h"
#include "thrift/wire/pending_cells.h"

// The two producers of a future's results. They work on the shared pool. Thread-safe.
namespace colonnade::thrift {

class AsyncScanner final : public Handle, public std::enable_shared_from_this<AsyncScanner> {
 public:
  static constexpr Code kBadId = Code::kBadScannerId;
  static constexpr std::string_view kName = "asynchronous scanner";

  // `id` is the one that the client will know it by.
  static std::shared_ptr<AsyncScanner> Start(int64_t id, std::shared_ptr<Scanner> scanner,
                                             std::shared_ptr<Future> future);

  AsyncScanner(int64_t id, std::shared_ptr<Scanner> scanner, std::shared_ptr<Future> future);
  ~AsyncScanner() override;

  // Ends the scan, and withdraws its results other than an error.
  void Cancel();

 private:
  void Resume();
  // Offers results until the future is full.
  void Produce(const std::weak_ptr<AsyncScanner>& self);
  AsyncResult NextResult();

  const int64_t id_;
  const std::shared_ptr<Future> future_;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> stop_with_future_;
  std::mutex mutex_;
  std::shared_ptr<Scanner> scanner_;  // The task's own while it runs.
  Task task_;
};

class AsyncMutator final : public Handle {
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

 private:
  void StartFlush();

  const int64_t id_;
  const std::shared_ptr<Table> table_;
  const std::shared_ptr<Future> future_;
  std::mutex mutex_;
  HypertableCells translator_{*table_};
  PendingCells pending_;
  bool is_cancelled_ = false;
  Task task_;
};

}  // namespace colonnade::thrift
