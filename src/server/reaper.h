#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "colonnade/internal/memory_account.h"
#include "server/throttled_log.h"

namespace colonnade::server {

// Something that a server holds for a client, who may never come back for it. The reaper makes one
// virtual call at a time, beside the client's own calls, and none may wait for those. Thread-safe.
class Reclaimable {
 public:
  using Clock = std::chrono::steady_clock;

  Reclaimable() = default;
  Reclaimable(const Reclaimable&) = delete;
  Reclaimable& operator=(const Reclaimable&) = delete;
  virtual ~Reclaimable() = default;

  // Notes that it is being used.
  void Touch(Clock::time_point when = Clock::now()) {
    last_use_.store(when, std::memory_order_relaxed);
  }
  Clock::time_point last_use() const { return last_use_.load(std::memory_order_relaxed); }

  // Called in every round. Calls Touch() if it is at work, and frees what a kill has left behind.
  virtual void Poll() {}
  // The memory that Evict() would free.
  virtual size_t held_bytes() const { return 0; }
  // Frees what it can without the client ever noticing.
  virtual void Shrink() {}
  // Frees the rest: a read expires, and buffered writes are committed. `reason` completes the
  // sentence "it expired because". Returns whether the client has lost anything.
  virtual bool Evict(std::string_view /*reason*/) { return false; }
  // Whether it holds writes rather than a read, so that Evict() loses nothing.
  virtual bool is_writer() const { return false; }
  // Whether all that is left of it is the error that its client will get.
  virtual bool has_expired() const { return false; }

 private:
  std::atomic<Clock::time_point> last_use_ = Clock::now();
};

// A thread that bounds what idle clients hold, in time and in memory. It shrinks what has been idle
// for a moment, and evicts what has been idle for the timeout. Reads and buffered writes each have
// an allowance of memory besides. While one is exceeded it takes these steps, each starting with
// what has been idle for longest:
//
//   1. It shrinks, however short the pause has been.
//   2. It evicts what still holds memory after a grace period. The read that was used last is
//      spared, so a lone client may take its time over cells of any size.
//
// Thread-safe.
class Reaper {
  struct Entry;

 public:
  // Keeps a resource alive and watched. Once a lease is destroyed the reaper has no reference to
  // the resource, which therefore never ends on the reaper's thread.
  class Lease {
   public:
    Lease(Reaper& reaper, std::shared_ptr<Reclaimable> resource);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    const std::shared_ptr<Reclaimable> resource_;
    const std::shared_ptr<Entry> entry_;
  };

  Reaper(size_t allowance_bytes, std::chrono::milliseconds idle_timeout);

  size_t allowance_bytes() const { return allowance_bytes_; }
  // Returns an account for the buffers of one resource.
  std::shared_ptr<MemoryAccount> NewAccount() const {
    return std::make_shared<MemoryAccount>(accounts_);
  }
  // Whether those accounts together exceed the allowance.
  bool is_short_of_memory() const { return accounts_->bytes() > allowance_bytes_; }

 private:
  using Clock = Reclaimable::Clock;
  struct Holder;

  void Run(const std::stop_token& stop);
  // Polls every resource, applies the two limits of time, and lists the idle that hold memory.
  void Survey(Clock::time_point now, std::vector<Holder>& readers, std::vector<Holder>& writers);
  void EnforceAllowance(std::vector<Holder>& holders, Clock::time_point now);
  void Evict(Reclaimable& resource, std::string_view reason);

  const size_t allowance_bytes_;
  const std::chrono::milliseconds idle_timeout_;
  const std::shared_ptr<MemoryAccount> accounts_ = std::make_shared<MemoryAccount>();
  ThrottledLog log_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Entry>> added_;    // Since the last round.
  std::vector<std::shared_ptr<Entry>> entries_;  // The thread's own.
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace colonnade::server
