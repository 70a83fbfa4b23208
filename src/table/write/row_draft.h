#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/internal/arena.h"
#include "engine/engine.h"
#include "table/cells/table_view.h"

namespace colonnade {

// The stored versions of one row, as a transaction has changed them so far. Changes go to the
// transaction at once, with their entries in the value and qualifier indexes; the draft remembers
// them because a transaction does not read its own writes.
class RowDraft {
 public:
  // What a visitor wants done about a version.
  struct Verdict {
    bool erase = false;
    bool stop = false;
  };
  using Visitor = absl::FunctionRef<Verdict(const FamilyLayout& family, std::string_view column_key,
                                            const StoredVersion& version)>;

  RowDraft(EngineTransaction& txn, const TableView& view) : txn_(txn), view_(view) {}

  // Returns what a key holds, live or dead. Its value lasts as long as the draft.
  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key);

  // Stores a version, and moves its index entries. `replaced` is what the key holds; it may be left
  // out unless the family is indexed. The value must last as PutVersion() says.
  void Put(const FamilyLayout& family, std::string_view key, StoredVersion version,
           const std::optional<StoredVersion>& replaced);

  // Shows `visit` the versions in a space whose keys are in a range of the row, in order. Returns
  // false if it gave up, after stepping over `max_keys` keys.
  bool Visit(const Space& space, const KeyRange& keys, Visitor visit, size_t max_keys = SIZE_MAX);
  // Does so for the keys that have a prefix.
  bool Visit(const Space& space, std::string_view prefix, Visitor visit,
             size_t max_keys = SIZE_MAX) {
    return Visit(space, KeyRange::Prefix(prefix), visit, max_keys);
  }

 private:
  struct Change {
    const FamilyLayout* family = nullptr;
    std::optional<StoredVersion> version = {};  // Absent if erased.
  };

  EngineTransaction& txn_;
  const TableView& view_;
  Arena arena_;
  std::map<std::string, Change, std::less<>> changes_;
};

}  // namespace colonnade
