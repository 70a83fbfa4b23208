#include "table/packs/pack.h"

#include <algorithm>
#include <cassert>

namespace colonnade {
namespace {

// Returns the end of what it has written.
char* WriteVarint(uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

}  // namespace

bool PackBuilder::Add(const PackedCell& cell) {
  assert(cell.family > (cells_.empty() ? 0 : cells_.back().family));
  if (value_bytes_ + cell.value.size() > kMaxPackBytes) return false;
  value_bytes_ += cell.value.size();
  cells_.push_back(cell);
  return true;
}

void PackBuilder::Store(SpaceWriter& out, const Space& space, std::string_view row_part) {
  assert(!empty());
  constexpr size_t kMaxCellHeadBytes = 1 + 10 + 2;
  const Timestamp base = std::ranges::min(cells_, {}, &PackedCell::timestamp).timestamp;
  encoded_.clear();
  AppendInt64(encoded_, base);
  encoded_.resize(kTimestampBytes + cells_.size() * kMaxCellHeadBytes + value_bytes_);
  char* end = encoded_.data() + kTimestampBytes;
  for (const auto& [family, timestamp, value] : cells_) {
    *end++ = static_cast<char>(family);
    end = WriteVarint(static_cast<uint64_t>(timestamp) - static_cast<uint64_t>(base), end);
    end = std::ranges::copy(value, WriteVarint(value.size(), end)).out;
  }
  out.Put(AsStored(space), PackKey(row_part), {encoded_.data(), end});
  cells_.clear();
  value_bytes_ = 0;
}

}  // namespace colonnade
