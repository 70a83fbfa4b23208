#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

namespace colonnade::rocks {

// The size of a file system, and how much of it this process may still use.
struct DiskSpace {
  uint64_t free_bytes = UINT64_MAX;
  uint64_t total_bytes = UINT64_MAX;
};

// Measures the file system that has `path`. One that does not tell has no limit.
DiskSpace MeasureDisk(const std::string& path);

// A file that only holds space, so that a database on a full disk can still write out what it has
// in memory, open, and drop a table. Writes that add data first make the reserve large enough for
// that, and are refused if they cannot. Work that needs the room releases it. Thread-safe.
class DiskReserve {
 public:
  // Takes over the file at `path`, and releases what the last process has left in it if the disk is
  // full. With an empty path it holds nothing.
  explicit DiskReserve(std::string path);
  DiskReserve(const DiskReserve&) = delete;
  DiskReserve& operator=(const DiskReserve&) = delete;
  // Leaves enough for the next start, if there is room.
  ~DiskReserve();

  // Holds room to write out `unflushed_bytes`, or throws kIoError. Cheap if it is held already.
  void Cover(uint64_t unflushed_bytes) {
    if (unflushed_bytes + kBaseBytes > held_bytes_) Grow(unflushed_bytes + kBaseBytes);
  }

  // Gives the room back unless the disk has `wanted_bytes` free without it, and returns whether it
  // was short of them. The default is plenty for a flush.
  bool ReleaseIfShort(uint64_t wanted_bytes = uint64_t{512} << 20);

  // Has Shortage() report a commit of this size that has failed, for as long as it would not fit.
  // 0 says that a commit has succeeded.
  void NoteFailedCommit(uint64_t bytes) {
    if (failed_commit_bytes_ != bytes) failed_commit_bytes_ = bytes;
  }
  // Returns why writes are being refused, or nothing if they are not.
  std::string Shortage() const;
  // Returns a warning if the disk is nearly full, and otherwise nothing.
  std::string Warning() const;

 private:
  // What a start and a change of the catalog take.
  static constexpr uint64_t kBaseBytes = 512 << 10;

  // Makes the file hold at least `bytes`, or throws kIoError.
  void Grow(uint64_t bytes);
  // Makes the file hold exactly `bytes`, or throws kIoError.
  void Resize(uint64_t bytes);

  const std::string path_;
  const std::string directory_;
  std::mutex mutex_;
  std::atomic<uint64_t> held_bytes_ = 0;
  std::atomic<uint64_t> failed_commit_bytes_ = 0;
};

}  // namespace colonnade::rocks
