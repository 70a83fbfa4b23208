#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/host.h"
#include "server/mutator.h"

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

  // The slots are as many as the handles of one client.
  explicit SharedMutators(server::Host& host) : host_(host) {}

  // Calls `use` with the mutator of a key. `table` is the one that has the path now. A mutator is
  // replaced, and so flushed, if it is of another table or if `refresh` says so.
  void Use(const Key& key, const std::shared_ptr<Table>& table, bool refresh,
           absl::FunctionRef<void(server::Mutator&)> use);

 private:
  struct Slot;
  using SlotPtr = std::shared_ptr<Slot>;

  // Gives the key a new slot. Any slot that this vacates is moved to `vacated`, where it flushes
  // once the lock is released.
  SlotPtr Open(const Key& key, const std::shared_ptr<Table>& table, std::vector<SlotPtr>& vacated);
  // Moves the slots that are idle, or whose tables are gone, to `vacated`.
  void VacateUnused(std::vector<SlotPtr>& vacated);

  server::Host& host_;
  std::mutex mutex_;
  std::map<Key, SlotPtr> slots_;
};

}  // namespace colonnade::thrift
