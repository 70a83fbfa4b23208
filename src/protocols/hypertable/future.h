#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "colonnade/cell_batch.h"
#include "colonnade/internal/memory_account.h"
#include "hypertable/errors.h"
#include "server/handles.h"

namespace colonnade::thrift {

struct AsyncResult {
  int64_t id = 0;  // Of the scanner or the mutator.
  bool is_scan = false;
  bool is_last = true;  // Of the piece of work: a scan, or one flush.
  std::optional<Error> error = {};
  CellBatch cells = {};
  MemoryCharge charge{nullptr};  // For the cells.
};

// A queue of the results of asynchronous scanners and mutators. No thread waits for room in it.
// It is full at its capacity, and with a single result of cells while the server is short of
// memory. Thread-safe.
class Future final : public server::Handle {
 public:
  static constexpr Code kBadId = hypertable::kBadFutureId;
  static constexpr std::string_view kName = "future";

  // The capacity is cut to what the reaper would let an idle client keep.
  Future(size_t capacity_bytes, const server::Reaper& reaper);

  // Counts a piece of work as outstanding until its last result is queued.
  void Begin(int64_t id);
  // Returns whether there is room for a result. Otherwise `resume` is called once there may be, on
  // the thread that made the room. Asking first keeps waiting scanners from holding a result each.
  bool AskForRoom(int64_t id, std::function<void()> resume);
  // Returns whether the result was queued. Otherwise it is set aside until there is room, and
  // `resume` is then called, on the thread that made the room.
  bool Offer(AsyncResult result, std::function<void()> resume = {});
  // Forgets the outstanding work and the results of an id, apart from errors if so asked.
  void Withdraw(int64_t id, bool keep_errors);
  // Replaces the outstanding work and the results of a scan with an error, and returns true, unless
  // its last result has been taken or withdrawn.
  bool FailScan(int64_t id, const Error& error);
  // Gives the results of an id the id 0.
  void Disown(int64_t id);

  // Returns the next result, or nullopt if none can come. Throws kTimeout unless `timeout` is 0,
  // or kCancelled when stopped.
  std::optional<AsyncResult> Take(std::chrono::milliseconds timeout, const std::stop_token& stop);

  // Drops all results, now and from now on.
  void Cancel();
  std::stop_token cancellation() const { return cancelled_.get_token(); }

  bool IsEmpty() const;
  bool IsFull() const;
  bool HasOutstanding() const;

 private:
  struct Waiting {
    AsyncResult result;
    std::function<void()> resume;
  };

  bool HasRoom() const;
  void Forget(int64_t id, bool keep_errors);
  void Enqueue(AsyncResult result);
  // Queues what now fits, and releases the lock.
  void AdmitWaiting(std::unique_lock<std::mutex>& lock);

  const server::Reaper& reaper_;
  const size_t capacity_;
  std::stop_source cancelled_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<AsyncResult> queue_;
  size_t queued_bytes_ = 0;
  std::deque<Waiting> waiting_;
  std::deque<std::pair<int64_t, std::function<void()>>> asking_;  // For room, by id.
  std::multiset<int64_t> outstanding_;
};

}  // namespace colonnade::thrift
