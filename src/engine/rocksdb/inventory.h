#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace colonnade::rocks {

// A small file beside a store that says which logs and which MANIFEST the store has, and how much
// of each is durable. Nothing within such a file can show that it has lost its end or is gone.
//
// The inventory only ever adds checks. So one that is missing or damaged counts as empty, and it
// can be overwritten in place, which takes one sync and works on a full disk. Thread-safe.
class Inventory {
 public:
  // What the file says.
  struct Contents {
    // By file name. Each of these files must be there, with at least so many bytes.
    std::map<std::string, uint64_t, std::less<>> durable_bytes = {};
    // No space that is in use has a range tombstone (range_tombstones.h).
    bool is_free_of_range_tombstones = false;
    // Commits have been given up, and the tables have yet to be made consistent again.
    bool has_lost_commits = false;

    bool operator==(const Contents&) const = default;
  };

  // Reads the file at `path`, if there is one. If that `is_shared`, updates stay in memory.
  explicit Inventory(std::string path, bool is_shared = false);

  // Returns what was last read or stored.
  Contents contents() const;
  // Stores what `change` makes of the contents, durably. Calls take turns. Throws kIoError.
  void Update(absl::FunctionRef<void(Contents&)> change);

 private:
  const std::string path_;
  const bool is_shared_;
  mutable std::mutex mutex_;
  Contents contents_;
  bool is_in_doubt_ = false;  // An update has failed, so the file may differ from `contents_`.
};

}  // namespace colonnade::rocks
