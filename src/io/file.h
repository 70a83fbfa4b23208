#pragma once

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

namespace colonnade::io {

// Throws kIoError, as "cannot ACTION PATH: CAUSE".
[[noreturn]] void FailIo(std::string_view action, const std::string& path,
                         std::error_code cause = {errno, std::generic_category()});

// An open file or directory. Every failure is a kIoError that names it.
class File {
 public:
  // `flags` are those of open(2).
  File(std::string path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  uint64_t Size() const;

  // Returns fewer than `size` bytes only at the end of the file.
  std::string Read(uint64_t offset, size_t size) const;
  void Write(uint64_t offset, std::string_view bytes) const;
  void Truncate(uint64_t size) const;
  // Makes the file's bytes durable.
  void Sync() const;

 private:
  const std::string path_;
  const int descriptor_;
};

// Makes the names in a directory durable.
void SyncDirectory(const std::string& path);

}  // namespace colonnade::io
