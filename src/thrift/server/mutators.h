#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>

#include "colonnade/table.h"
#include "thrift/server/handles.h"

namespace colonnade::thrift {

// Takes the bits of MutatorFlag.
WriterOptions WriterOptionsOf(int32_t flags);

// A Writer for any number of threads. It flushes when it ends.
class Mutator : public Handle {
 public:
  static constexpr Code kBadId = Code::kBadMutatorId;
  static constexpr std::string_view kName = "mutator";

  explicit Mutator(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

  void Write(std::span<const CellView> cells);
  void Flush();
  void Discard();

 private:
  std::mutex mutex_;
  const std::unique_ptr<Writer> writer_;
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
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

// The mutators that belong to the server. Thread-safe.
class SharedMutators {
 public:
  struct Key {
    std::string identity = {};
    std::string table_path = {};
    std::string application = {};
    int32_t flush_interval_ms = 0;
    int32_t flags = 0;

    auto operator<=>(const Key&) const = default;
  };

  SharedMutators(PeriodicFlusher& flusher, size_t limit) : flusher_(flusher), limit_(limit) {}

  // `table` is the one that has the path now. A mutator is replaced, and so flushed, if it is of
  // another table or if `refresh` says so.
  std::shared_ptr<Mutator> Get(const Key& key, const std::shared_ptr<Table>& table, bool refresh);

 private:
  struct Entry {
    std::string table_id = {};
    std::shared_ptr<Mutator> mutator = {};
  };

  PeriodicFlusher& flusher_;
  const size_t limit_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace colonnade::thrift
