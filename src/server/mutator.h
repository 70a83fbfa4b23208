#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

#include "colonnade/table.h"
#include "exec/task.h"
#include "server/handles.h"

namespace colonnade::server {

// A Writer for any number of threads. It flushes when it is evicted, and when it ends.
class Mutator : public Handle {
 public:
  static constexpr Code kBadId = Code::kBadMutatorId;
  static constexpr std::string_view kName = "mutator";

  explicit Mutator(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

  // Each of these three calls is the writer's own, under a lock.
  void Write(std::span<const CellView> cells);
  void Flush();
  void Discard();

  // An upper bound, since the writer also flushes by itself.
  size_t held_bytes() const override { return unflushed_bytes_; }
  bool Evict(std::string_view reason) override;
  bool is_writer() const override { return true; }

 private:
  std::mutex mutex_;
  const std::unique_ptr<Writer> writer_;
  std::atomic<size_t> unflushed_bytes_ = 0;
  Task eviction_;
};

// A thread that flushes mutators at their intervals, for as long as they live. Thread-safe.
class PeriodicFlusher {
 public:
  // Flushes the mutator once every interval, starting one interval from now.
  void Add(std::weak_ptr<Mutator> mutator, std::chrono::milliseconds interval);

 private:
  using Clock = std::chrono::steady_clock;

  struct Turn {
    std::weak_ptr<Mutator> mutator;
    std::chrono::milliseconds interval;
  };

  void Run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::multimap<Clock::time_point, Turn> turns_;
  size_t turns_after_pruning_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace colonnade::server
