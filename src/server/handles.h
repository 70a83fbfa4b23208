#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "colonnade/error.h"
#include "server/reaper.h"

namespace colonnade::server {

// Something that a client holds by its id. A subclass has `kBadId`, the code for an id that is not
// one of its kind, and `kName`.
class Handle : public Reclaimable {};

// The handles of one client, which the reaper watches. To find a handle is to use it. One that is
// in use when it is closed ends with that use. Thread-safe.
class HandleTable {
 public:
  // Returns an id that this process has not used, and that an earlier one is unlikely to have used.
  static int64_t NewId();
  // Returns an id of 31 bits, for clients that keep no more. These ids repeat after 2^31 of them.
  static int64_t NewShortId();

  HandleTable(Reaper& reaper, size_t limit) : reaper_(reaper), limit_(limit) {}

  // Returns the id. At the limit it forgets the handles that have expired, and if none has, throws
  // kLimitExceeded.
  int64_t Add(const std::shared_ptr<Handle>& handle, int64_t id = NewId());

  // Returns the handle, or null if the id is not that of one of this kind.
  template <class Kind>
  std::shared_ptr<Kind> Find(int64_t id) const {
    return std::dynamic_pointer_cast<Kind>(FindAny(id));
  }

  // Returns the handle, or throws Kind::kBadId.
  template <class Kind>
  std::shared_ptr<Kind> Get(int64_t id) const {
    std::shared_ptr<Kind> handle = Find<Kind>(id);
    if (!handle) ThrowBadId(Kind::kBadId, Kind::kName, id);
    return handle;
  }

  // Forgets the handle, or throws Kind::kBadId.
  template <class Kind>
  void Close(int64_t id) {
    Get<Kind>(id);
    CloseAny(id);
  }
  // Forgets the handle with that id, if there is one.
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

// Lets the sessions of one client share a table, which ends with the last of them. Thread-safe.
class HandleTables {
 public:
  // Sessions share a table if they agree in all of this.
  struct Owner {
    std::string identity = {};
    std::string peer_host = {};
    std::string group = {};  // A name that the client has chosen.

    auto operator<=>(const Owner&) const = default;
  };

  // `limit` is the most handles that each table may hold.
  HandleTables(Reaper& reaper, size_t limit) : reaper_(reaper), limit_(limit) {}

  // Returns the owner's table, which is new unless someone still holds it.
  std::shared_ptr<HandleTable> Join(const Owner& owner);
  // Keeps anyone from joining the tables that the identity has now.
  void Seal(std::string_view identity);

 private:
  Reaper& reaper_;
  const size_t limit_;
  std::mutex mutex_;
  std::map<Owner, std::weak_ptr<HandleTable>> by_owner_;
};

}  // namespace colonnade::server
