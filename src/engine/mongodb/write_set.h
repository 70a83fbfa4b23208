#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/mongodb/fetcher.h"
#include "engine/mongodb/guard.h"
#include "engine/mongodb/session.h"

namespace colonnade::mongo {

// The writes of one MongoDB transaction, which it turns into the cheapest statements. An insert
// costs a sixth of an update, and a delete by range a fraction of one by id.
class WriteSet {
 public:
  // Stages a put or, without a value, an erase. Of several for one key the last counts.
  void Write(const Space& space, std::string_view key, std::optional<std::string> value);
  // Erases the stored keys of a range, before any put.
  void EraseRange(const Space& space, const KeyRange& range);
  // Whether a put has been staged in a range.
  bool HasPut(const Space& space, const KeyRange& range) const;

  // Stores a guard in a row's head. `exists` tells whether the snapshot has that document.
  void WriteGuard(const Space& space, std::string_view head, const Guard& guard, bool exists);
  // Stores the guard of a name.
  void WriteGuardOfName(const Space& space, const std::string& id, const Guard& guard, bool exists);

  // Takes over the writes of another, which come later.
  void Merge(WriteSet&& other);

  // Sends the writes. `snapshot` has kept what the transaction has read. A put of a key that it
  // does not know of goes as an insert, unless `upserts` says otherwise for its space. An insert
  // fails with kDuplicateKey if its key is there, and `current` then has the id of its space.
  void Send(Session& session, const Fetcher& snapshot,
            absl::FunctionRef<bool(uint32_t space)> upserts, uint32_t& current) const;

 private:
  // What happens to one document.
  struct Change {
    bool writes_value = false;
    std::optional<std::string> value = {};
    std::optional<Guard> guard = {};
    bool exists = false;  // It counts only with a guard.
  };
  struct Changes {
    std::vector<KeyRange> erased = {};
    std::map<std::string, Change, std::less<>> by_key = {};
    std::map<std::string, Change> names = {};  // By id.
  };
  class Statements;

  std::map<uint32_t, Changes> spaces_;
};

}  // namespace colonnade::mongo
