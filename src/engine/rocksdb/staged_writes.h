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

  // Returns the stored key, which starts with its space's prefix.
  std::string_view key() const { return {bytes_, key_size_}; }
  // Returns the first part of the value.
  std::string_view head() const { return {bytes_ + key_size_, head_size_}; }
  // Returns the rest of the value, which views the caller's bytes.
  std::string_view tail() const { return {tail_, tail_size_}; }
  // Whether it removes its key, and so has no value.
  bool is_erase() const { return is_erase_; }

 private:
  const char* bytes_;
  const char* tail_;
  uint32_t key_size_;
  uint32_t head_size_;
  uint32_t tail_size_;
  bool is_erase_;
};

// The staged writes of one space.
struct SpaceWrites {
  Space space;
  std::vector<StagedWrite> writes = {};  // In the order given, until Sort().

  // Orders the writes by key, and keeps only the last of each.
  void Sort();
};

// The writes of a transaction, until it commits.
class StagedWrites {
 public:
  // Stages a put. The key and `head` are copied, and `tail` must outlive this object.
  void Put(const Space& space, std::string_view key, std::string_view head, std::string_view tail) {
    Add(space, key, head, tail, /*is_erase=*/false);
  }
  // Stages the removal of a key.
  void Erase(const Space& space, std::string_view key) {
    Add(space, key, {}, {}, /*is_erase=*/true);
  }

  // Whether nothing is staged.
  bool empty() const { return spaces_.empty(); }
  // Returns the size of the keys and values, with their bookkeeping.
  size_t bytes() const { return bytes_; }
  // Returns the writes of each space that has any, so that they can be sorted.
  std::vector<SpaceWrites>& spaces() { return spaces_; }
  // Returns the writes of each space that has any.
  const std::vector<SpaceWrites>& spaces() const { return spaces_; }

 private:
  void Add(const Space& space, std::string_view key, std::string_view head, std::string_view tail,
           bool is_erase);

  Arena arena_;
  std::vector<SpaceWrites> spaces_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::rocks
