#pragma once

#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "engine/engine.h"

// The one place where packs are read as cells. Through these classes a space that has packs seems
// to have a key for each cell, so versions, deletes, expiry and indexes need not know of packs.
namespace colonnade {

// Shows the cells that another reader's packs hold. Thread-safe.
class UnpackingReader final : public SpaceReader {
 public:
  // `stored` must outlive this object.
  explicit UnpackingReader(const SpaceReader& stored) : stored_(stored) {}
  explicit UnpackingReader(std::unique_ptr<SpaceReader> stored)
      : owned_(std::move(stored)), stored_(*owned_) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options = {}) const override;
  std::optional<std::string> Get(const Space& space, std::string_view key) const override;
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return stored_.EstimateBytes(space, range);
  }
  bool estimates_are_cheap() const override { return stored_.estimates_are_cheap(); }
  bool is_remote() const override { return stored_.is_remote(); }
  void Expect(std::span<const KeyRange> ranges) const override { stored_.Expect(ranges); }
  bool is_watched() const override { return stored_.is_watched(); }
  bool IsStillCurrent(const Space& space, std::string_view row_part) const override {
    return stored_.IsStillCurrent(space, row_part);
  }

 private:
  const std::unique_ptr<SpaceReader> owned_;
  const SpaceReader& stored_;
};

// Reads as an UnpackingReader does, and erases cells from packs too. A transaction must not erase
// from a pack that it has stored itself.
class UnpackingTransaction final : public EngineTransaction {
 public:
  // `stored` must outlive this object.
  explicit UnpackingTransaction(EngineTransaction& stored) : stored_(stored), reader_(stored) {}

  // Writes the packs that have lost cells. Call it after the last write.
  void Finish();

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options = {}) const override {
    return reader_.NewCursor(space, range, options);
  }
  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return reader_.Get(space, key);
  }
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return reader_.EstimateBytes(space, range);
  }
  bool is_remote() const override { return stored_.is_remote(); }

  void Put(const Space& space, std::string_view key, std::string_view head,
           std::string_view tail = {}) override {
    stored_.Put(space, key, head, tail);
  }
  void Erase(const Space& space, std::string_view key) override;
  // REQUIRES: in a space with packs, the range is within one row.
  void EraseRange(const Space& space, const KeyRange& range) override;
  size_t staged_bytes() const override { return stored_.staged_bytes(); }

  void SelectClaim(size_t place) override { stored_.SelectClaim(place); }
  int64_t DrawSequenceNumber() override { return stored_.DrawSequenceNumber(); }
  Timestamp DrawTimestamps(size_t count) override { return stored_.DrawTimestamps(count); }
  bool clock_is_behind() const override { return stored_.clock_is_behind(); }
  Timestamp DrawHighestTimestamps(size_t count) override {
    return stored_.DrawHighestTimestamps(count);
  }
  Timestamp TimestampBound(std::string_view row) const override {
    return stored_.TimestampBound(row);
  }
  void NoteTimestamp(std::string_view row, Timestamp timestamp) override {
    stored_.NoteTimestamp(row, timestamp);
  }
  void NoteRevision(std::string_view row, Timestamp revision) override {
    stored_.NoteRevision(row, revision);
  }
  void ForgetRow(std::string_view row) override { stored_.ForgetRow(row); }
  uint64_t catalog_revision() const override { return stored_.catalog_revision(); }

 private:
  struct Erased {
    Space space;
    std::bitset<256> families = {};
  };

  std::bitset<256>& ErasedIn(const Space& space, std::string_view row_part);

  EngineTransaction& stored_;
  const UnpackingReader reader_;
  std::map<std::pair<uint32_t, std::string>, Erased>
      erased_;  // By the id of the space and the row.
};

}  // namespace colonnade
