#pragma once

#include <cstdint>
#include <memory>
#include <optional>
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

  bool valid() const { return valid_; }
  // These three require valid().
  std::string_view key() const { return key_; }
  std::string_view value() const { return value_; }
  virtual void Next() = 0;

  // Goes to the first entry beyond a boundary, which lies just below the given key: forwards to
  // the least key that is not below it, in reverse to the greatest that is. The boundary may be
  // behind the cursor, or outside the range.
  virtual void Seek(std::string_view boundary) = 0;

 protected:
  void SetEntry(std::string_view key, std::string_view value) {
    key_ = key;
    value_ = value;
    valid_ = true;
  }
  void SetEnd() { valid_ = false; }

 private:
  std::string_view key_;
  std::string_view value_;
  bool valid_ = false;
};

struct CursorOptions {
  bool reverse = false;
  bool fill_cache = true;
};

// Reads the spaces. It must outlive its cursors. Thread-safe.
class SpaceReader {
 public:
  virtual ~SpaceReader() = default;

  // The cursor starts at the range's first entry in its direction.
  virtual std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                            CursorOptions options = {}) const = 0;
  virtual std::optional<std::string> Get(const Space& space, std::string_view key) const = 0;
  // Returns about how much the entries of a range take where they are kept, without reading them.
  virtual uint64_t EstimateBytes(const Space& space, const KeyRange& range) const = 0;
  // Whether an estimate takes microseconds.
  virtual bool estimates_are_cheap() const { return false; }
};

// Has the effect of Seek() for a boundary that is not behind the cursor, and is cheaper if only a
// few entries lie between.
inline void SkipTo(Cursor& cursor, std::string_view boundary, bool reverse) {
  constexpr int kStepsWorthASeek = 8;
  for (int steps = 0; cursor.valid() && (cursor.key() < boundary) != reverse; ++steps) {
    if (steps == kStepsWorthASeek) return cursor.Seek(boundary);
    cursor.Next();
  }
}

}  // namespace colonnade
