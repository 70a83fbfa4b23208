#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "colonnade/internal/arena.h"
#include "engine/space.h"

namespace colonnade::rocks {

// One put or erase. Kept small, since a large commit has millions.
class StagedWrite {
 public:
  // `bytes` holds the stored key and then the head of the value.
  StagedWrite(const char* bytes, size_t key_size, size_t head_size, std::string_view tail,
              bool is_erase)
      : bytes_(bytes),
        tail_(tail.data()),
        key_size_(key_size),
        head_size_(head_size),
        tail_size_(tail.size()),
        is_erase_(is_erase) {}

  std::string_view key() const { return {bytes_, key_size_}; }  // With its space's prefix.
  std::string_view head() const { return {bytes_ + key_size_, head_size_}; }
  std::string_view tail() const { return {tail_, tail_size_}; }
  bool is_erase() const { return is_erase_; }

 private:
  const char* bytes_;
  const char* tail_;
  uint32_t key_size_;
  uint32_t head_size_;
  uint32_t tail_size_;
  bool is_erase_;
};

struct SpaceWrites {
  Space space;
  std::vector<StagedWrite> writes = {};  // In the order given, until Sort().

  // Orders the writes by key, and keeps only the last of each.
  void Sort();
};

// The writes of a transaction, until it commits.
class StagedWrites {
 public:
  void Put(const Space& space, std::string_view key, std::string_view head, std::string_view tail) {
    Add(space, key, head, tail, /*is_erase=*/false);
  }
  void Erase(const Space& space, std::string_view key) {
    Add(space, key, {}, {}, /*is_erase=*/true);
  }

  bool empty() const { return spaces_.empty(); }
  size_t bytes() const { return bytes_; }
  std::vector<SpaceWrites>& spaces() { return spaces_; }
  const std::vector<SpaceWrites>& spaces() const { return spaces_; }

 private:
  void Add(const Space& space, std::string_view key, std::string_view head, std::string_view tail,
           bool is_erase);

  Arena arena_;
  std::vector<SpaceWrites> spaces_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::rocks
