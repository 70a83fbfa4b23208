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
#include "thrift/server/handles.h"

namespace colonnade::thrift {

// Takes the bits of MutatorFlag.
WriterOptions WriterOptionsOf(int32_t flags);

// A Writer for any number of threads. It flushes when it is evicted, and when it ends.
class Mutator : public Handle {
 public:
  static constexpr Code kBadId = Code::kBadMutatorId;
  static constexpr std::string_view kName = "mutator";

  explicit Mutator(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

  void Write(std::span<const CellView> cells);
  void Flush();
  void Discard();

  // At most this much, since the writer also flushes by itself.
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

}  // namespace colonnade::thrift
