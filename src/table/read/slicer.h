#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/cursor.h"

namespace colonnade {

// Cuts a range of a space into slices, between rows and without reading them. Their sizes are only
// as good as the engine's estimates, but together they always are the range. Not thread-safe.
class Slicer {
 public:
  struct Slice {
    KeyRange keys = {};
    uint64_t stored_bytes = 0;
  };

  // The reader must outlive it.
  Slicer(const SpaceReader& reader, const Space& space, const KeyRange& range);

  bool done() const { return done_; }
  // Returns the next slice, which has about `stored_bytes`. It is larger only if it ends with a row
  // that takes it past that size. UINT64_MAX takes the rest, and asks for no estimate. REQUIRES:
  // !done().
  Slice Take(uint64_t stored_bytes);

 private:
  // Returns where a slice that has the row may end, or "" if it may have all that is left.
  std::string FindEnd(std::string_view row_part, uint64_t stored_bytes) const;
  KeyRange RestUpTo(const std::string& end) const { return rest_.Intersect({{}, end}); }

  const SpaceReader& reader_;
  const Space space_;
  KeyRange rest_;
  bool done_;
  const std::unique_ptr<Cursor> scout_;  // At the first key that no slice has.
};

}  // namespace colonnade
