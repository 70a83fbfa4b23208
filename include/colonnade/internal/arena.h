#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace colonnade {

// Holds bytes at addresses that stay put, also when the arena is moved, until it is cleared or
// destroyed. Not thread-safe.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  Arena& operator=(Arena&& other) noexcept;

  char* Allocate(size_t size) {
    if (size > left_) Grow(size);
    char* const start = next_;
    next_ += size;
    left_ -= size;
    used_ += size;
    return start;
  }

  std::string_view Copy(std::string_view bytes) {
    if (bytes.empty()) return {};
    return {static_cast<char*>(std::memcpy(Allocate(bytes.size()), bytes.data(), bytes.size())),
            bytes.size()};
  }

  // The sum of all allocations.
  size_t bytes() const { return used_; }
  void Clear() { *this = Arena(); }

 private:
  void Grow(size_t at_least);

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t used_ = 0;
};

}  // namespace colonnade

#pragma GCC visibility pop
