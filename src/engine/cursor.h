#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/key_range.h"
#include "engine/space.h"

namespace colonnade {

// Walks the entries of one key range in one direction. An engine fetches them in batches, and the
// key and the value view its batch until the next move. Not thread-safe.
class Cursor {
 public:
  virtual ~Cursor() = default;

  // Whether the cursor is at an entry, and not beyond the last of its range.
  bool valid() const { return valid_; }
  // Returns the current entry's key, which lasts until the next move. REQUIRES: valid().
  std::string_view key() const {
    assert(valid_);
    return key_;
  }
  // Returns the current entry's value, which lasts until the next move. REQUIRES: valid().
  std::string_view value() const {
    assert(valid_);
    return value_;
  }
  // Moves to the next entry in the cursor's direction. REQUIRES: valid().
  virtual void Next() = 0;

  // Goes to the first entry beyond a boundary, which lies just below the given key: forwards to
  // the least key that is not below it, in reverse to the greatest that is. The boundary may be
  // behind the cursor, or outside the range.
  virtual void Seek(std::string_view boundary) = 0;

 protected:
  // Makes the cursor valid, at an entry whose bytes last until the next move.
  void SetEntry(std::string_view key, std::string_view value) {
    key_ = key;
    value_ = value;
    valid_ = true;
  }
  // Makes the cursor invalid.
  void SetEnd() { valid_ = false; }

 private:
  std::string_view key_;
  std::string_view value_;
  bool valid_ = false;
};

// How SpaceReader::NewCursor() reads its range.
struct CursorOptions {
  bool reverse = false;    // Whether it walks from the greatest key to the least.
  bool fill_cache = true;  // Whether what it reads is worth keeping for later reads.
  // Whether it also stops at each guard that has no value (see RowClaim), as at an empty entry.
  bool shows_guards = false;
};

// Reads the spaces. It must outlive its cursors. Thread-safe.
class SpaceReader {
 public:
  virtual ~SpaceReader() = default;

  // Returns a cursor that is at the range's first entry in its direction, if there is one.
  virtual std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                            CursorOptions options = {}) const = 0;
  // Returns the value of a key, or nullopt if the space lacks the key.
  virtual std::optional<std::string> Get(const Space& space, std::string_view key) const = 0;
  // Returns about how much the entries of a range take where they are kept, without reading them.
  virtual uint64_t EstimateBytes(const Space& space, const KeyRange& range) const = 0;
  // Whether EstimateBytes() takes microseconds, and not a round trip.
  virtual bool estimates_are_cheap() const { return false; }
  // Whether a read costs a round trip, so that it pays to call Expect().
  virtual bool is_remote() const { return false; }
  // Announces small ranges that may be read next, in that order, in any spaces. The first read of
  // one then fetches the following ones with it. No answer changes.
  virtual void Expect(std::span<const KeyRange> /*ranges*/) const {}
  // Whether it notes what is read, so that a row is better read with a cursor of its own.
  virtual bool is_watched() const { return false; }
  // Whether it is a snapshot, and can tell without reading that no commit has written the row
  // since.
  virtual bool IsStillCurrent(const Space& /*space*/, std::string_view /*row_part*/) const {
    return false;
  }
};

// Has the effect of Seek() for a boundary that is not behind the cursor, and is cheaper if only a
// few entries lie between.
inline void SkipTo(Cursor& cursor, std::string_view boundary, bool reverse) {
  constexpr int kStepsWorthASeek = 8;
  for (int steps = 0; cursor.valid() && (cursor.key() < boundary) != reverse; ++steps) {
    if (steps == kStepsWorthASeek) {
      cursor.Seek(boundary);
      return;
    }
    cursor.Next();
  }
}

}  // namespace colonnade
