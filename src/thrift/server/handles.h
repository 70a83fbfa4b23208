#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "colonnade/error.h"
#include "thrift/server/reaper.h"

namespace colonnade::thrift {

// Something that a client holds by its id. A subclass has `kBadId`, the code for an id that is not
// one of its kind, and `kName`.
class Handle : public Reclaimable {};

// The handles of one client, which the reaper watches. To find a handle is to use it. One that is
// in use when it is closed ends with that use. Thread-safe.
class HandleTable {
 public:
  // No id is used twice in a process, and those of one process are unlikely in the next.
  static int64_t NewId();
  // The same within 31 bits, as far as they go.
  static int64_t NewShortId();

  HandleTable(Reaper& reaper, size_t limit) : reaper_(reaper), limit_(limit) {}

  // At the limit it forgets the handles that have expired, and if none has, throws kLimitExceeded.
  int64_t Add(const std::shared_ptr<Handle>& handle, int64_t id = NewId());

  // Returns null if there is none of that kind.
  template <class Kind>
  std::shared_ptr<Kind> Find(int64_t id) const {
    return std::dynamic_pointer_cast<Kind>(FindAny(id));
  }

  template <class Kind>
  std::shared_ptr<Kind> Get(int64_t id) const {
    std::shared_ptr<Kind> handle = Find<Kind>(id);
    if (!handle) ThrowBadId(Kind::kBadId, Kind::kName, id);
    return handle;
  }

  template <class Kind>
  void Close(int64_t id) {
    Get<Kind>(id);
    CloseAny(id);
  }
  void CloseAny(int64_t id);

 private:
  struct Entry {
    Entry(Reaper& reaper, std::shared_ptr<Handle> held)
        : handle(std::move(held)), lease(reaper, handle) {}

    const std::shared_ptr<Handle> handle;
    const Reaper::Lease lease;
  };

  [[noreturn]] static void ThrowBadId(Code code, std::string_view kind, int64_t id);
  std::shared_ptr<Handle> FindAny(int64_t id) const;

  Reaper& reaper_;
  const size_t limit_;
  mutable std::mutex mutex_;
  std::unordered_map<int64_t, Entry> handles_;
};

// Lets connections share a table, which ends with the last of them. Thread-safe.
class HandleTables {
 public:
  HandleTables(Reaper& reaper, size_t limit) : reaper_(reaper), limit_(limit) {}

  std::shared_ptr<HandleTable> Join(const std::string& owner);

 private:
  Reaper& reaper_;
  const size_t limit_;  // Of each table.
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<HandleTable>> by_owner_;
};

}  // namespace colonnade::thrift
