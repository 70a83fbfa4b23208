#include "table/packs/pack.h"

#include <algorithm>
#include <cassert>

namespace colonnade {
namespace {

void AppendVarint(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

}  // namespace

bool PackBuilder::Add(const PackedCell& cell) {
  assert(cell.family > (cells_.empty() ? 0 : cells_.back().family));
  if (value_bytes_ + cell.value.size() > kMaxPackBytes) return false;
  value_bytes_ += cell.value.size();
  cells_.push_back(cell);
  return true;
}

void PackBuilder::Store(Transaction& txn, const Space& space, std::string_view row_part) {
  if (cells_.empty()) return txn.Erase(AsStored(space), PackKey(row_part));
  const Timestamp base = std::ranges::min(cells_, {}, &PackedCell::timestamp).timestamp;
  encoded_.clear();
  AppendInt64(encoded_, base);
  for (const auto& [family, timestamp, value] : cells_) {
    encoded_ += static_cast<char>(family);
    AppendVarint(encoded_, static_cast<uint64_t>(timestamp) - static_cast<uint64_t>(base));
    AppendVarint(encoded_, value.size());
    encoded_ += value;
  }
  txn.Put(AsStored(space), PackKey(row_part), encoded_);
  cells_.clear();
  value_bytes_ = 0;
}

}  // namespace colonnade
