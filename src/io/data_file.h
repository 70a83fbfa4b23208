#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/file_access.h"
#include "io/atomic_file.h"

struct gzFile_s;

// The files that statements name. Each failure names the file.
namespace colonnade::io {

// Whether a name starts with fs:// or dfs://, Hypertable's own file system.
bool IsClusterFile(std::string_view name);

// Returns where a name leads: "~" is expanded, and file://, fs:// and dfs:// are dropped. Throws
// kNotPermitted if `access` forbids the place.
std::filesystem::path ResolveFile(std::string_view name, const FileAccess& access);

struct GzipCloser {
  void operator()(gzFile_s* file) const;
};

// Reads a file, and decompresses it if it is gzip.
class InputFile {
 public:
  // Throws kFileNotFound or kIoError.
  explicit InputFile(const std::filesystem::path& path);

  // Returns 0 only at the end.
  size_t Read(std::span<char> buffer);
  // Returns the whole rest: kLimitExceeded past `max_bytes`.
  std::string ReadAll(size_t max_bytes);

  // In bytes on disk. The size is 0 if it is not known.
  int64_t offset() const;
  int64_t size() const { return size_; }

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, GzipCloser> file_;
  int64_t size_ = 0;
};

// Replaces a file as AtomicFile does, and compresses it if its name ends in ".gz". Throws kIoError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  void Write(std::string_view bytes);
  // Puts the file in place. Until then, readers see what was there before.
  void Close();

 private:
  std::string name_;
  AtomicFile destination_;
  std::unique_ptr<gzFile_s, GzipCloser> file_;
};

}  // namespace colonnade::io
