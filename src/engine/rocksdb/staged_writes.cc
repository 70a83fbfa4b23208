#include "engine/rocksdb/staged_writes.h"

#include <algorithm>
#include <functional>

#include "engine/rocksdb/stored_keys.h"

namespace colonnade::rocks {
namespace {

using Position = std::vector<StagedWrite>::iterator;

bool KeyIsBelow(const StagedWrite& left, const StagedWrite& right) {
  return left.key() < right.key();
}

bool IsStrictlyAscending(Position begin, Position end) {
  return std::adjacent_find(begin, end, std::not_fn(KeyIsBelow)) == end;
}

}  // namespace

void SpaceWrites::Sort() {
  if (IsStrictlyAscending(writes.begin(), writes.end())) return;
  // Rows mostly come in order, so that sorting each by itself is all that it takes.
  for (auto first = writes.begin(); first != writes.end();) {
    const std::string_view row = StoredRowOf(first->key());
    const auto last = std::find_if_not(first, writes.end(), [row](const StagedWrite& write) {
      return write.key().starts_with(row);
    });
    if (!std::is_sorted(first, last, KeyIsBelow)) std::stable_sort(first, last, KeyIsBelow);
    first = last;
  }
  if (!std::ranges::is_sorted(writes, KeyIsBelow)) std::ranges::stable_sort(writes, KeyIsBelow);
  const auto kept = std::unique(writes.rbegin(), writes.rend(),
                                [](auto& left, auto& right) { return left.key() == right.key(); });
  writes.erase(writes.begin(), kept.base());
}

void StagedWrites::Add(const Space& space, std::string_view key, std::string_view head,
                       std::string_view tail, bool is_erase) {
  auto target = std::ranges::find(spaces_, space.id, [](auto& known) { return known.space.id; });
  if (target == spaces_.end()) target = spaces_.insert(target, {space});

  const size_t key_size = kSpacePrefixBytes + key.size();
  char* const bytes = arena_.Allocate(key_size + head.size());
  WriteSpacePrefix(space.id, bytes);
  key.copy(bytes + kSpacePrefixBytes, key.size());
  head.copy(bytes + key_size, head.size());
  target->writes.emplace_back(bytes, key_size, head.size(), tail, is_erase);
  bytes_ += sizeof(StagedWrite) + key_size + head.size() + tail.size();
}

}  // namespace colonnade::rocks
