#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/mongodb/find.h"

namespace colonnade::mongo {

// Reads one snapshot in few round trips. It fetches the ranges that it has been told to expect many
// at a time, and keeps the latest of them for the cursors that come to read them. Thread-safe.
class Fetcher : public SpaceReader {
 public:
  // Returns the reply to a command, which it has run on the snapshot.
  using Send = std::function<Document(Document)>;

  // It keeps replies of about `most_bytes` together.
  Fetcher(Send send, size_t most_bytes) : send_(std::move(send)), most_bytes_(most_bytes) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const final;
  std::optional<std::string> Get(const Space& space, std::string_view key) const final;
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override;
  bool is_remote() const final { return true; }
  void Expect(std::span<const KeyRange> ranges) const final;

  // Fetches and keeps what it can of the ranges now. It leaves out those that have many documents.
  void FetchTogether(const Space& space, std::span<const KeyRange> ranges) const;
  // Keeps the parts of a forward batch that lie between its large entries.
  void Keep(const Space& space, const Batch& batch) const;
  // Returns a batch that has been kept and covers the key, if there is one.
  std::optional<Batch> Kept(const Space& space, std::string_view key) const;

 private:
  using Place = std::pair<uint32_t, std::string>;  // The id of a space, and a key.

  // The ranges of one call of Expect().
  struct Expected {
    std::vector<KeyRange> ranges;
    std::vector<size_t> by_begin;                 // Their places, in the order of their keys.
    std::map<uint32_t, std::vector<bool>> tried;  // By space: whether each has been asked for.
  };
  // A reply that is kept, and where.
  struct Held {
    std::shared_ptr<const Reply> reply;
    std::vector<Place> places;
  };

  Batch Fetch(const Space& space, Find find) const;
  // Returns the expected range that has all of `range`, if there is one. Unless that has been asked
  // for in the space, `due` gets it and those that follow it.
  std::optional<KeyRange> FindExpected(const Space& space, const KeyRange& range,
                                       std::vector<KeyRange>& due) const;
  // Reads from the first of some ascending ranges through all that lies between them, while that is
  // little. Returns the ranges that it has not got to.
  std::span<const KeyRange> FetchThrough(const Space& space,
                                         std::span<const KeyRange> ranges) const;
  // Reads the ranges with one command that names each.
  void FetchEach(const Space& space, std::span<const KeyRange> ranges) const;
  // Returns the kept batch that covers a key, or null. REQUIRES: `mutex_` is held.
  const Batch* Covering(const Space& space, std::string_view key) const;

  const Send send_;
  const size_t most_bytes_;
  mutable std::mutex mutex_;
  mutable std::deque<Expected> expected_;  // The latest is first.
  mutable std::map<Place, Batch> kept_;    // By the start of what each covers.
  mutable std::deque<Held> held_;          // The oldest is first.
  mutable size_t held_bytes_ = 0;
};

// Returns the documents of a range. REQUIRES: `found` ascends.
std::span<const Found> Within(std::span<const Found> found, const KeyRange& range);

}  // namespace colonnade::mongo
