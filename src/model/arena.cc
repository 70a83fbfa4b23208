#include "colonnade/internal/arena.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

// Blocks grow with the arena, so that a small one stays cheap and a large one wastes little.
constexpr size_t kSmallestBlock = 2 << 10;
constexpr size_t kLargestBlock = 256 << 10;

}  // namespace

Arena& Arena::operator=(Arena&& other) noexcept {
  blocks_ = std::exchange(other.blocks_, {});
  next_ = std::exchange(other.next_, nullptr);
  left_ = std::exchange(other.left_, 0);
  used_ = std::exchange(other.used_, 0);
  return *this;
}

void Arena::Grow(size_t at_least) {
  // A block holds a whole number of such allocations, so that large ones leave no large gaps.
  const size_t wanted = std::clamp(used_, kSmallestBlock, kLargestBlock);
  const size_t size = std::max<size_t>(wanted / at_least, 1) * at_least;
  next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  left_ = size;
}

}  // namespace colonnade
