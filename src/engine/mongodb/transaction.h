#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/mongodb/find.h"
#include "engine/mongodb/session.h"

namespace colonnade::mongo {

// The automatic timestamps of one process, which rise unless its clock is put back by over a
// minute.
struct TimestampSource {
  const std::function<Timestamp()> clock;
  std::atomic<Timestamp> last = std::numeric_limits<Timestamp>::min();
  // The last timestamp that was drawn here, or found in a row, and lay far ahead of the clock.
  std::atomic<Timestamp> found_ahead = std::numeric_limits<Timestamp>::min();

  // Returns whether a timestamp that was drawn is too far ahead of the clock to be followed, and if
  // so notes and logs it.
  bool NoteIfFarAhead(Timestamp drawn, Timestamp now);
  // Returns a warning while the clock is still far behind `found_ahead`, and otherwise nothing.
  std::string Warning() const;
};

// One attempt at Engine::Transact(). Snapshot isolation lets two transactions read what the other
// writes, so each also writes a *guard* for each of its rows, on which they conflict. A guard holds
// the row's bounds on timestamps too.
class MongoTransaction final : public EngineTransaction {
 public:
  // One that `seizes` its rows writes their guards at the start too. That costs more, and keeps a
  // long transaction from losing to one short one after another.
  MongoTransaction(Session& session, std::span<const RowClaim> claims, TimestampSource& timestamps,
                   bool seizes);

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override;
  std::optional<std::string> Get(const Space& space, std::string_view key) const override;
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override;

  void Put(const Space& space, std::string_view key, std::string_view head,
           std::string_view tail) override;
  void Erase(const Space& space, std::string_view key) override;
  void EraseRange(const Space& space, const KeyRange& range) override;
  size_t staged_bytes() const override { return bytes_; }

  void SelectClaim(size_t place) override { selected_ = &tables_.at(place); }
  int64_t DrawSequenceNumber() override;
  Timestamp DrawTimestamps(size_t count) override;
  bool clock_is_behind() const override;
  Timestamp DrawHighestTimestamps(size_t count) override;
  Timestamp TimestampBound(std::string_view row) const override;
  void NoteTimestamp(std::string_view row, Timestamp timestamp) override;

  // Gives back the timestamps of an attempt that has failed, so that the next draws the same ones
  // if none are drawn between.
  void ReturnTimestamps();
  // Whether any of its rows has been written before.
  bool has_old_rows() const;
  // Sends the writes and commits. Puts go as inserts, which cost far less, unless `upserts` says
  // otherwise for their space. An insert fails with kDuplicateKey if its key is there, and
  // `current` then has the id of its space.
  void Commit(absl::FunctionRef<bool(uint32_t space)> upserts, uint32_t& current);

 private:
  struct Guard {
    bool exists = false;
    Timestamp drawn = std::numeric_limits<Timestamp>::min();
    Timestamp bound = std::numeric_limits<Timestamp>::min();  // As it was stored.
    Timestamp noted = std::numeric_limits<Timestamp>::min();
    bool is_ahead = false;  // DrawTimestamps() has drawn below `drawn`.
    int64_t sequence = 0;
  };
  // The rows of one claim.
  struct ClaimedTable {
    Space home;
    KeyRange rows = {};                                     // From the first to the last.
    std::map<std::string, Guard, std::less<>> guards = {};  // By id.
  };
  struct Writes {
    std::vector<KeyRange> erased = {};
    std::map<std::string, std::optional<std::string>> entries = {};  // By id.
  };

  // Returns a batch that covers the start of the find's range, perhaps one that was read ahead.
  std::shared_ptr<const Batch> Fetch(const Space& space, Find find) const;
  // Stages a put, or without a value an erase. Throws kLimitExceeded if no document could hold it.
  void Stage(const Space& space, std::string_view key, std::optional<std::string> value);
  // Reads the guards of a claim's rows, having written them first if it `seizes` those.
  ClaimedTable ReadGuards(const RowClaim& claim, bool seizes);
  // Writes the guard of each claimed row, with its new bounds.
  void WriteGuards(const ClaimedTable& table);

  Session& session_;
  std::vector<ClaimedTable> tables_;
  ClaimedTable* selected_ = nullptr;
  mutable std::map<uint32_t, std::shared_ptr<const Batch>> read_ahead_;  // By space.
  TimestampSource& timestamps_;
  Timestamp drawn_ = std::numeric_limits<Timestamp>::min();
  // TimestampSource::last before and after this transaction drew.
  Timestamp last_before_ = drawn_;
  Timestamp last_after_ = drawn_;
  std::map<uint32_t, Writes> writes_;  // By space.
  size_t bytes_ = 0;
};

}  // namespace colonnade::mongo
