#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "io/failure.h"

namespace colonnade::io {

void FailIo(std::string_view action, const std::string& path, std::error_code cause) {
  Fail(Code::kIoError, action, path, cause.message());
}

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) FailIo("open", path_);
}

File::~File() { ::close(descriptor_); }

uint64_t File::Size() const {
  struct stat status = {};
  if (::fstat(descriptor_, &status) != 0) FailIo("measure", path_);
  return status.st_size;
}

std::string File::Read(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count =
        ::pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (count < 0) FailIo("read", path_);
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

void File::Write(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) FailIo("write", path_);
    bytes.remove_prefix(count);
    offset += count;
  }
}

void File::Truncate(uint64_t size) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) FailIo("truncate", path_);
}

void File::Sync() const {
  if (::fdatasync(descriptor_) != 0) FailIo("sync", path_);
}

void SyncDirectory(const std::string& path) {
  if (::fsync(File(path, O_RDONLY | O_DIRECTORY).descriptor()) != 0) FailIo("sync", path);
}

}  // namespace colonnade::io
