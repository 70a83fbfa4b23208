#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/mongodb/claimed_snapshot.h"
#include "engine/mongodb/write_set.h"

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

// One attempt at the body of Engine::Transact(). Several may share a MongoDB transaction.
class MongoTransaction final : public EngineTransaction {
 public:
  // The arguments must outlive it. `revision` is that of the transaction's slot.
  MongoTransaction(const ClaimedSnapshot& snapshot, std::span<const RowClaim> claims,
                   TimestampSource& timestamps, uint64_t revision);

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    return snapshot_.NewCursor(space, range, options);
  }
  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return snapshot_.Get(space, key);
  }
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return snapshot_.EstimateBytes(space, range);
  }
  bool is_remote() const override { return true; }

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
  void NoteRevision(std::string_view row, Timestamp revision) override;
  void ForgetRow(std::string_view row) override;
  uint64_t catalog_revision() const override { return revision_; }

  // Gives back the timestamps of an attempt that has failed, so that the next draws the same ones
  // if none are drawn between.
  void ReturnTimestamps();
  // Returns the writes, with those of the guards. Call it once, after the body.
  WriteSet Finish();

 private:
  struct ClaimedRow {
    Guard guard = {};  // Its `bound` stays as it was stored.
    bool exists = false;
    Timestamp noted = std::numeric_limits<Timestamp>::min();
    bool is_ahead = false;  // DrawTimestamps() has drawn below `guard.drawn`.
    bool is_forgotten = false;
  };
  struct ClaimedTable {
    const RowClaim& claim;
    std::map<std::string_view, ClaimedRow> rows = {};
  };

  // Returns a row of the selected claim. REQUIRES: it is one.
  ClaimedRow& RowOf(std::string_view row) const;
  // Stages a put, or without a value an erase. Throws kLimitExceeded if no document could hold it.
  void Stage(const Space& space, std::string_view key, std::optional<std::string> value);
  // Stages the write of a row's guard, with its new bounds, or its removal.
  void StageGuard(const RowClaim& claim, std::string_view row, const ClaimedRow& claimed);

  const ClaimedSnapshot& snapshot_;
  const uint64_t revision_;
  std::vector<ClaimedTable> tables_;
  ClaimedTable* selected_ = nullptr;
  TimestampSource& timestamps_;
  Timestamp drawn_ = std::numeric_limits<Timestamp>::min();
  // TimestampSource::last before and after this transaction drew.
  Timestamp last_before_ = drawn_;
  Timestamp last_after_ = drawn_;
  WriteSet writes_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::mongo
