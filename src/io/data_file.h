#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/file_access.h"
#include "io/atomic_file.h"
#include "io/sink.h"

struct gzFile_s;

// The files that users name, in statements and on the command line. Each failure names the file.
namespace colonnade::io {

// Returns whether a name starts with fs:// or dfs://, which Hypertable's scripts use for its own
// file system.
bool IsClusterFile(std::string_view name);

// Returns where a name leads: "~" is expanded, and file://, fs:// and dfs:// are dropped. Throws
// kNotPermitted if `access` forbids the place.
std::filesystem::path ResolveFile(std::string_view name, const FileAccess& access);

// Returns whether the path leads to a pipe, a socket or a device, which can be neither read twice
// nor replaced. A missing file is none of these.
bool IsPipeOrDevice(const std::filesystem::path& path);

// The deleter of zlib's handle of a file.
struct GzipCloser {
  void operator()(gzFile_s* file) const;
};

// Reads a file from start to end, and decompresses it if it is gzip. Not thread-safe, apart from
// offset() and size().
class InputFile {
 public:
  // Opens the file. Throws kFileNotFound or kIoError.
  explicit InputFile(const std::filesystem::path& path);

  // Reads the next bytes into the buffer. Returns their count, which is 0 only at the end.
  size_t Read(std::span<char> buffer);
  // Returns all that has not been read yet. Throws kLimitExceeded if that is over `max_bytes`.
  std::string ReadAll(size_t max_bytes);

  // How many of the bytes on disk have been read, for a display of progress.
  int64_t offset() const { return offset_; }
  // How many bytes the file has on disk, or 0 if that is not known.
  int64_t size() const { return size_; }

 private:
  const std::string quoted_name_;
  std::unique_ptr<gzFile_s, GzipCloser> file_;
  std::atomic<int64_t> offset_ = 0;
  int64_t size_ = 0;
  // The bytes before a failure are returned first, and zlib 1.3.2 forgets it at the next read.
  std::string failure_;
};

// Replaces a file as AtomicFile does, and compresses it if its name ends in ".gz". Every failure is
// a kIoError. Not thread-safe.
class OutputFile final : public Sink {
 public:
  // Starts the new file. It is discarded unless Close() is called.
  explicit OutputFile(const std::filesystem::path& path);

  // Appends the bytes. REQUIRES: Close() has not been called.
  void Write(std::string_view bytes) override;
  // Puts the file in place. Until then, readers see what was there before.
  // REQUIRES: Close() has not been called.
  void Close();

 private:
  const std::string quoted_name_;
  AtomicFile destination_;
  std::unique_ptr<gzFile_s, GzipCloser> file_;
};

}  // namespace colonnade::io
