#include "table/read/slicer.h"

#include <algorithm>
#include <cassert>

#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

constexpr size_t kByteValues = 256;

// The borders after a row, from the nearest to the farthest: each byte of its key in turn, from the
// last to the first, is raised step by step and ends the key. A search among them takes few steps,
// however long a prefix the rows share. None has the end of a part in it, so none is within a row.
std::string BorderAfter(std::string_view row_part, size_t distance) {
  std::string prefix(row_part.substr(0, row_part.size() - distance / kByteValues));
  prefix.back() = static_cast<char>(
      std::max<size_t>(static_cast<uint8_t>(prefix.back()), distance % kByteValues));
  return KeyRange::Prefix(prefix).end;
}

bool IsEnough(uint64_t bytes, uint64_t wanted) { return bytes > wanted / 8 * 5; }

}  // namespace

Slicer::Slicer(const SpaceReader& reader, const Space& space, const KeyRange& range)
    : reader_(reader),
      space_(space),
      rest_(range),
      done_(range.empty()),
      scout_(reader.NewCursor(space, range, {.fill_cache = false})) {}

Slicer::Slice Slicer::Take(uint64_t stored_bytes) {
  assert(!done_);
  if (stored_bytes == UINT64_MAX) {
    done_ = true;
    return {rest_};
  }
  // Borders thin out with distance, so a slice that is too small goes on from the next row.
  constexpr int kMostRounds = 3;
  Slice slice{rest_};
  for (int round = 0; round < kMostRounds && !IsEnough(slice.stored_bytes, stored_bytes); ++round) {
    slice.keys =
        scout_->valid() ? RestUpTo(FindEnd(RowPartOf(scout_->key()), stored_bytes)) : rest_;
    slice.stored_bytes = reader_.EstimateBytes(space_, slice.keys);
    done_ = slice.keys == rest_;
    if (done_) break;
    scout_->Seek(slice.keys.end);
  }
  rest_.begin = slice.keys.end;
  return slice;
}

// A binary search over the distances of BorderAfter(). The slice that ends at `near` is not too
// large, unless it is the one row, and any that ends at `too_far` or beyond is.
std::string Slicer::FindEnd(std::string_view row_part, uint64_t stored_bytes) const {
  size_t near = 0;
  for (size_t too_far = row_part.size() * kByteValues; near + 1 < too_far;) {
    const size_t middle = (near + too_far) / 2;
    const uint64_t bytes = reader_.EstimateBytes(space_, RestUpTo(BorderAfter(row_part, middle)));
    if (bytes > stored_bytes) {
      too_far = middle;
      continue;
    }
    near = middle;
    if (IsEnough(bytes, stored_bytes)) break;
  }
  return BorderAfter(row_part, near);
}

}  // namespace colonnade
