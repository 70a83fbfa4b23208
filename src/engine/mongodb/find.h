#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "colonnade/internal/arena.h"
#include "engine/cursor.h"
#include "engine/mongodb/bson.h"
#include "engine/mongodb/guard.h"

// Reading ranges. Each batch is a find of its own, so there is nothing to close, and any router can
// go on.
namespace colonnade::mongo {

// The most that a key and its value may have together, so that their document stays within 16 MiB.
inline constexpr size_t kMaxEntryBytes = size_t{15} << 20;
// The limit of a find that has nothing to go by.
inline constexpr size_t kFirstLimit = 128;

// Returns the filter that matches the documents of a key range.
Document FilterOf(const KeyRange& range);
// Returns the projection that leaves out large values. A read that may not need what it fetches
// uses it.
Document WithoutLargeValues();

// One document of a space.
struct Found {
  enum class Kind : uint8_t {
    kEntry,
    kOnlyGuard,   // A row's head that has no value.
    kLargeEntry,  // Its value has been left out.
  };

  std::string_view key;
  std::string_view value;
  Kind kind;
  const Guard* guard;  // Null unless the key could be that of a row's head.
};

// The answer to one command, which owns the bytes of its documents.
class Reply {
 public:
  explicit Reply(Document answer) : answer_(std::move(answer)) {}

  // Returns the array of documents.
  Element documents() const { return answer_["cursor.firstBatch"]; }
  // Whether so much room is left that no further document can have been held back for its size.
  bool has_room(bool has_large_values) const;
  size_t bytes() const { return answer_.bytes(); }

  // Decodes one of documents(), whose key is given.
  Found Decode(const Element& document, std::string_view key);

  std::vector<Found> found;  // Those that the caller has kept.

 private:
  const Document answer_;
  Arena keys_;
  std::deque<Guard> guards_;
};

// Every document of some range, in the direction in which they were asked for.
struct Batch {
  KeyRange covered = {};
  std::span<const Found> found = {};
  std::shared_ptr<const Reply> reply = {};  // It may be null if nothing was found.

  // Returns a limit for the next batch, which grows towards a megabyte.
  size_t NextLimit() const;
};

// A request for the first `limit` documents of a range, in one direction.
struct Find {
  KeyRange range;
  bool reverse = false;
  size_t limit = kFirstLimit;
  bool has_large_values = true;

  // Returns a batch that covers the start of the range. `send` returns the reply to a command, and
  // must read one snapshot.
  Batch Run(const Space& space, absl::FunctionRef<Document(Document)> send) const;
};

// Returns a cursor over a range. `fetch` returns a batch that covers the start of the find's range
// and has its large values. It may cover more.
std::unique_ptr<Cursor> NewBatchCursor(const KeyRange& range, CursorOptions options,
                                       std::function<Batch(const Find&)> fetch);

}  // namespace colonnade::mongo
