#include "engine/rocksdb/disk_reserve.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "colonnade/error.h"
#include "io/file.h"

namespace colonnade::rocks {
namespace {

// The reserve grows by at least this much, and leaves this much free.
constexpr uint64_t kStepBytes = 1 << 20;

std::string DescribeFullDisk(const std::string& directory, uint64_t free_bytes) {
  return fmt::format("{}: the disk of {} has {} kB left. Drop a table, or make room",
                     std::generic_category().message(ENOSPC), directory, free_bytes / 1000);
}

}  // namespace

DiskSpace MeasureDisk(const std::string& path) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(path, error);
  if (error || space.capacity == 0) return {};
  return {space.available, space.capacity};
}

DiskReserve::DiskReserve(std::string path)
    : path_(std::move(path)), directory_(std::filesystem::path(path_).parent_path()) {
  std::error_code missing;
  const uint64_t size = std::filesystem::file_size(path_, missing);
  if (!missing) held_bytes_ = size;
  ReleaseIfShort();
}

DiskReserve::~DiskReserve() {
  try {
    if (held_bytes_ != kBaseBytes && !path_.empty()) Resize(kBaseBytes);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next start does without.
  }
}

void DiskReserve::Grow(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes <= held_bytes_) return;
  // Asking first keeps a failed attempt from filling the disk under a flush.
  const uint64_t free_bytes = MeasureDisk(directory_).free_bytes;
  const uint64_t lacking = bytes - held_bytes_;
  if (free_bytes < lacking + kStepBytes) {
    throw Error(Code::kIoError, DescribeFullDisk(directory_, free_bytes));
  }
  const uint64_t ahead = std::min(bytes / 4 + kStepBytes, (free_bytes - lacking - kStepBytes) / 2);
  Resize(bytes + ahead);
}

void DiskReserve::Resize(uint64_t bytes) {
  const io::File file(path_, O_WRONLY | O_CREAT);
  if (bytes < held_bytes_) {
    file.Truncate(bytes);
  } else if (::fallocate(file.descriptor(), 0, static_cast<off_t>(held_bytes_),
                         static_cast<off_t>(bytes - held_bytes_)) != 0 &&
             errno != EOPNOTSUPP) {  // Some file systems cannot hold space, and do without.
    const std::error_code cause(errno, std::generic_category());
    file.Truncate(held_bytes_);
    io::FailIo("extend", path_, cause);
  }
  held_bytes_ = bytes;
}

bool DiskReserve::ReleaseIfShort(uint64_t wanted_bytes) {
  if (MeasureDisk(directory_).free_bytes >= wanted_bytes) return false;
  const std::lock_guard lock(mutex_);
  if (held_bytes_ != 0 && (::truncate(path_.c_str(), 0) == 0 || errno == ENOENT)) held_bytes_ = 0;
  return true;
}

std::string DiskReserve::Shortage() const {
  const uint64_t free_bytes = MeasureDisk(directory_).free_bytes;
  if (free_bytes >= failed_commit_bytes_) return {};
  return DescribeFullDisk(directory_, free_bytes);
}

std::string DiskReserve::Warning() const {
  constexpr uint64_t kLowBytes = uint64_t{256} << 20;
  const DiskSpace disk = MeasureDisk(directory_);
  if (disk.free_bytes >= std::min(kLowBytes, disk.total_bytes / 4)) return {};
  return fmt::format("the disk of {} is nearly full, with {} kB left", directory_,
                     disk.free_bytes / 1000);
}

}  // namespace colonnade::rocks
