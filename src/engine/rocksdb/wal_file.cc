#include "engine/rocksdb/wal_file.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

#include "engine/rocksdb/wal_room.h"

namespace colonnade::rocks {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// Room has every byte written twice, which pays only while syncs are small. To leave it costs a
// sync, so it is made only after several such in succession.
constexpr uint64_t kSmallSyncBytes = 32 << 10;
constexpr int kSmallSyncsBeforeRoom = 16;
constexpr uint64_t kRoomBytes = 256 << 10;

// Whenever a write into the room is not yet durable, the room's last mark is, and no write touches
// that mark. So a power cut always leaves one.
class WalFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  WalFile(std::unique_ptr<rocksdb::FSWritableFile> file, std::shared_ptr<WalSize> size)
      : FSWritableFileOwnerWrapper(std::move(file)), size_(std::move(size)) {}

  IOStatus Append(const rocksdb::Slice& records, const IOOptions& options,
                  IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    if (room_end_ != 0 && !HasRoomFor(records.size())) {
      if (IOStatus status = GiveUpRoom(options, debug); !status.ok()) return status;
    }
    rocksdb::Slice bytes = records;
    if (room_end_ != 0) {
      AppendMark(buffer_.assign(records.data(), records.size()), *size_, durable_bytes_);
      bytes = buffer_;
    }
    IOStatus status = target()->PositionedAppend(bytes, *size_, options, debug);
    if (status.ok()) {
      *size_ += records.size();
    } else if (room_end_ != 0) {
      GiveUpRoom(options, debug).PermitUncheckedError();  // Half a record would look like damage.
    }
    return status;
  }

  IOStatus Append(const rocksdb::Slice& records, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(records, options, debug);
  }

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(mutex_);
    const bool is_small = *size_ - durable_bytes_ <= kSmallSyncBytes;
    small_syncs_ = is_small ? std::min(small_syncs_ + 1, kSmallSyncsBeforeRoom) : 0;
    if (small_syncs_ == kSmallSyncsBeforeRoom && !HasRoomFor(kSmallSyncBytes))
      AddRoom(options, debug);
    IOStatus status = target()->Sync(options, debug);
    if (status.ok()) durable_bytes_ = *size_;
    return status;
  }

  uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return *size_;
  }

  // RocksDB would allocate ahead, and at the close cut the file off after the latest write.
  void PrepareWrite(size_t /*offset*/, size_t /*size*/, const IOOptions& /*options*/,
                    IODebugContext* /*debug*/) override {}

 private:
  // The records need a mark of their own, before the last.
  bool HasRoomFor(uint64_t bytes) const {
    return SectorAtOrAfter(*size_ + bytes) + 2 * kSectorBytes <= room_end_;
  }

  // Room only saves time, so the WAL goes on without any that the disk refuses.
  void AddRoom(const IOOptions& options, IODebugContext* debug) {
    const uint64_t start = std::max<uint64_t>(room_end_, *size_);
    std::string room;
    if (room_end_ == 0) AppendMark(room, start, durable_bytes_);
    room.append(kRoomBytes, '\0');
    AppendMark(room, start, durable_bytes_);
    if (target()->PositionedAppend(room, start, options, debug).ok()) {
      room_end_ = start + room.size();
    } else {
      target()->Truncate(start, options, debug).PermitUncheckedError();
      small_syncs_ = 0;
    }
  }

  IOStatus GiveUpRoom(const IOOptions& options, IODebugContext* debug) {
    room_end_ = 0;
    small_syncs_ = 0;
    // Without its marks, the file must have no unwritten sector.
    IOStatus status;
    if (durable_bytes_ != *size_) status = target()->Sync(options, debug);
    if (status.ok()) status = target()->Truncate(*size_, options, debug);
    if (status.ok()) status = target()->Sync(options, debug);
    if (status.ok()) durable_bytes_ = *size_;
    return status;
  }

  const std::shared_ptr<WalSize> size_;
  std::mutex mutex_;
  uint64_t durable_bytes_ = 0;
  uint64_t room_end_ = 0;  // The size of the file, or 0 if it has no room.
  int small_syncs_ = 0;    // In succession.
  std::string buffer_;
};

class FirstBytes final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  FirstBytes(std::unique_ptr<rocksdb::FSSequentialFile> file, uint64_t size)
      : FSSequentialFileOwnerWrapper(std::move(file)), left_(size) {}

  IOStatus Read(size_t size, const IOOptions& options, rocksdb::Slice* bytes, char* scratch,
                IODebugContext* debug) override {
    IOStatus status = target()->Read(std::min(size, left_), options, bytes, scratch, debug);
    left_ -= bytes->size();
    return status;
  }

  IOStatus Skip(uint64_t size) override {
    size = std::min(size, left_);
    left_ -= size;
    return target()->Skip(size);
  }

 private:
  uint64_t left_;
};

}  // namespace

std::unique_ptr<rocksdb::FSWritableFile> NewWalFile(std::unique_ptr<rocksdb::FSWritableFile> file,
                                                    std::shared_ptr<WalSize> size) {
  return std::make_unique<WalFile>(std::move(file), std::move(size));
}

std::unique_ptr<rocksdb::FSSequentialFile> FirstBytesOf(
    std::unique_ptr<rocksdb::FSSequentialFile> file, uint64_t size) {
  return std::make_unique<FirstBytes>(std::move(file), size);
}

}  // namespace colonnade::rocks
