#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "colonnade/internal/arena.h"
#include "engine/cursor.h"
#include "engine/mongodb/bson.h"

// Reading ranges. Each batch is a find of its own, so there is nothing to close, and any router can
// go on.
namespace colonnade::mongo {

// The most that a key and its value may have together, so that their document stays within 16 MiB.
inline constexpr size_t kMaxEntryBytes = size_t{15} << 20;

// Returns the filter that matches the documents of a key range.
Document FilterOf(const KeyRange& range);

// Every entry of some range, in the direction in which they were asked for.
struct Batch {
  struct Entry {
    std::string_view key;
    std::string_view value;
  };

  KeyRange covered = {};
  std::vector<Entry> entries = {};
  Document reply = {};
  Arena keys = {};

  // Returns a limit for the next batch, which grows towards a megabyte.
  size_t NextLimit() const;
};

// A request for the first `limit` entries of a range, in one direction.
struct Find {
  KeyRange range;
  bool reverse;
  size_t limit;

  // Returns a batch that covers the start of the range. `send` returns the reply to a command, and
  // must read one snapshot.
  std::shared_ptr<const Batch> Run(const Space& space,
                                   absl::FunctionRef<Document(Document)> send) const;
};

// Returns a cursor over a range. `fetch` returns a batch that covers the start of the find's range,
// and may cover more.
std::unique_ptr<Cursor> NewBatchCursor(
    const KeyRange& range, bool reverse,
    std::function<std::shared_ptr<const Batch>(const Find&)> fetch);

}  // namespace colonnade::mongo
