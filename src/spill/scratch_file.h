#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace colonnade {

// Where a stage of a query may keep what it gathers.
struct Workspace {
  size_t memory_bytes = 0;
  std::string directory = {};  // For what outgrows the memory.
};

// A file without a name, so that nothing is left of it however the process ends. Failures are
// kIoError. Not thread-safe.
class ScratchFile {
 public:
  // The bytes from `begin` up to `end`.
  struct Extent {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  explicit ScratchFile(std::string directory);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void Append(std::string_view bytes);
  // Returns what has been appended since the last call, which can be read from now on.
  Extent EndExtent();
  // Fills `bytes` from the file. REQUIRES: they lie within extents that have been ended.
  void Read(uint64_t offset, std::span<char> bytes) const;

 private:
  void Write();
  [[noreturn]] void Fail() const;

  const std::string directory_;
  int descriptor_ = -1;
  std::string unwritten_;
  uint64_t size_ = 0;
  uint64_t extent_begin_ = 0;
};

}  // namespace colonnade
