#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "thrift/server/mutators.h"
#include "thrift/server/reaper.h"

namespace colonnade::thrift {

// The mutators that belong to the server. Each holds one of a limited number of slots, from the
// first call on it that succeeds until its table is dropped or it has been idle for the timeout.
// Thread-safe.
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

  SharedMutators(Reaper& reaper, PeriodicFlusher& flusher, size_t limit,
                 std::chrono::milliseconds idle_timeout)
      : reaper_(reaper), flusher_(flusher), limit_(limit), idle_timeout_(idle_timeout) {}

  // Calls `use` with the mutator of a key. `table` is the one that has the path now. A mutator is
  // replaced, and so flushed, if it is of another table or if `refresh` says so.
  void Use(const Key& key, const std::shared_ptr<Table>& table, bool refresh,
           absl::FunctionRef<void(Mutator&)> use);

 private:
  struct Slot;
  using SlotPtr = std::shared_ptr<Slot>;

  // Both move the slots that they vacate to `vacated`, where they flush once the lock is released.
  SlotPtr Open(const Key& key, const std::shared_ptr<Table>& table, std::vector<SlotPtr>& vacated);
  void VacateUnused(std::vector<SlotPtr>& vacated);

  Reaper& reaper_;
  PeriodicFlusher& flusher_;
  const size_t limit_;
  const std::chrono::milliseconds idle_timeout_;
  std::mutex mutex_;
  std::map<Key, SlotPtr> slots_;
};

}  // namespace colonnade::thrift
