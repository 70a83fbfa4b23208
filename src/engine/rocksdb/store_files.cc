#include "engine/rocksdb/store_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "colonnade/error.h"
#include "engine/rocksdb/disk_reserve.h"
#include "engine/rocksdb/record_file.h"
#include "engine/rocksdb/wal_room.h"
#include "exec/log.h"
#include "io/file.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;
using Contents = Inventory::Contents;

// Orders the names of logs by their numbers, which have six digits or more.
struct OlderWal {
  bool operator()(const std::string& left, const std::string& right) const {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }
};

std::set<std::string, OlderWal> WalsIn(const std::string& store) {
  std::set<std::string, OlderWal> logs;
  for (const fs::directory_entry& entry : fs::directory_iterator(store)) {
    if (std::string name = entry.path().filename(); IsWal(name)) logs.insert(std::move(name));
  }
  return logs;
}

// Why a file of records does not give back all that was written to it.
struct Fault {
  std::string description;
  uint64_t valid_bytes = 0;
};

// Returns what keeps a file that ends so from having all that was durable.
std::optional<Fault> FindFault(const std::string& path, const RecordFileEnd& end,
                               uint64_t durable_bytes) {
  if (end.kind == RecordFileEnd::Kind::kDamaged) {
    return Fault{end.DescribeDamage(path), end.valid_bytes};
  }
  const uint64_t size =
      end.kind == RecordFileEnd::Kind::kInRoom ? end.valid_bytes : fs::file_size(path);
  if (size >= durable_bytes) return std::nullopt;
  return Fault{fmt::format("{} is cut short, to {} of {} bytes", path, size, durable_bytes),
               end.valid_bytes};
}

uint64_t DurableBytes(const Contents& contents, const std::string& name) {
  const auto found = contents.durable_bytes.find(name);
  return found == contents.durable_bytes.end() ? 0 : found->second;
}

[[noreturn]] void FailBeyondSalvage(std::string_view fault) {
  throw Error(Code::kCorruption, fmt::format("{}: restore a backup", fault));
}

[[noreturn]] void FailUnlessSalvaged(std::string_view fault) {
  throw Error(Code::kCorruption,
              fmt::format("{}: restore a backup, or give up the commits from there on with "
                          "`colonnade verify --salvage`",
                          fault));
}

// No exception may pass through RocksDB.
rocksdb::IOStatus StatusOf(absl::FunctionRef<void()> work) {
  try {
    work();
    return rocksdb::IOStatus::OK();
  } catch (const Error& error) {
    return rocksdb::IOStatus::IOError(error.detail());
  } catch (const std::exception& error) {
    return rocksdb::IOStatus::IOError(error.what());
  }
}

// Lists its size after each sync, and so before RocksDB acts on what it has written.
class ManifestFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  ManifestFile(std::unique_ptr<rocksdb::FSWritableFile> file, std::string name,
               Inventory& inventory)
      : FSWritableFileOwnerWrapper(std::move(file)),
        name_(std::move(name)),
        inventory_(inventory) {}

  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options,
                         rocksdb::IODebugContext* debug) override {
    const uint64_t size = GetFileSize(options, debug);
    rocksdb::IOStatus status = target()->Sync(options, debug);
    if (!status.ok()) return status;
    return StatusOf([&] {
      inventory_.Update([&](Contents& contents) { contents.durable_bytes[name_] = size; });
    });
  }

 private:
  const std::string name_;
  Inventory& inventory_;
};

// A table file on a disk with little room. A compaction that does not fit fails before it has taken
// the last of the disk, which the log needs to commit the DROP TABLE that makes room.
class SparingTableFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  SparingTableFile(std::unique_ptr<rocksdb::FSWritableFile> file, std::string path)
      : FSWritableFileOwnerWrapper(std::move(file)), path_(std::move(path)) {}

  using FSWritableFileOwnerWrapper::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& bytes, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* debug) override {
    constexpr uint64_t kSpareBytes = 128 << 10;
    const bool is_compaction = GetIOPriority() == rocksdb::Env::IO_LOW;
    if (is_compaction && MeasureDisk(path_).free_bytes < bytes.size() + kSpareBytes) {
      return rocksdb::IOStatus::NoSpace("While appending to file", path_);
    }
    return target()->Append(bytes, options, debug);
  }

 private:
  const std::string path_;
};

}  // namespace

StoreFiles::StoreFiles(const MarkedDirectory& database, bool salvage) try
    : FileSystemWrapper(rocksdb::FileSystem::Default()),
      path_(database / kStoreFolder),
      set_aside_(database / kSetAsideFolder),
      is_shared_(database.is_shared()),
      inventory_(database / kInventoryFile, is_shared_) {
  if (database.is_new()) return;
  const std::string manifest = ReadCurrent();
  // A restore leaves no inventory, and a release that keeps none leaves it out of date.
  if (!inventory_.contents().durable_bytes.contains(manifest) && fs::exists(PathOf(manifest))) {
    keeps_table_files_ = true;
    inventory_.Update(
        [](Contents& contents) { contents = {.has_lost_commits = contents.has_lost_commits}; });
  }
  const Contents expected = inventory_.contents();
  CheckManifest(manifest, expected, salvage);
  CheckWals(expected, salvage);
} catch (const fs::filesystem_error& error) {
  io::FailIo("use", error.path1(), error.code());
}

std::string StoreFiles::ReadCurrent() const {
  if (!fs::exists(path_)) FailBeyondSalvage(path_ + " is missing");
  const std::string current = PathOf("CURRENT");
  if (!fs::exists(current)) FailBeyondSalvage(current + " is missing");
  constexpr size_t kLongestName = 64;
  std::string name = io::File(current, O_RDONLY).Read(0, kLongestName);
  if (!IsManifest(name) ||
      name.find_first_not_of("0123456789", std::strlen("MANIFEST-")) != name.size() - 1 ||
      name.back() != '\n') {
    FailBeyondSalvage(fmt::format("{} is damaged: it holds {}", current, Quoted(name)));
  }
  name.pop_back();
  return name;
}

void StoreFiles::CheckManifest(const std::string& name, const Contents& expected, bool salvage) {
  const std::string path = PathOf(name);
  if (!fs::exists(path)) FailBeyondSalvage(path + ", which CURRENT names, is missing");
  const bool is_listed = expected.durable_bytes.contains(name);
  if (const auto fault = FindFault(path, WalkRecords(path), DurableBytes(expected, name))) {
    if (!is_listed || fault->valid_bytes < DurableBytes(expected, name)) {
      FailBeyondSalvage(fault->description);
    }
    // A power cut may leave anything beyond what was durable, and nothing has relied on that.
    if (is_shared_) {
      throw Error(Code::kReadOnly,
                  fmt::format("a crash has torn {}: open the directory for writing once", path));
    }
    io::File(path, O_WRONLY).Truncate(fault->valid_bytes);
  }
  // Only the inventory can tell a write that a crash has torn from a file that was cut afterwards.
  if (is_listed || WalkRecords(path).kind == RecordFileEnd::Kind::kWhole) return;
  if (!salvage) FailUnlessSalvaged(path + " ends within a record");
  inventory_.Update([](Contents& contents) { contents.has_lost_commits = true; });
}

void StoreFiles::CheckWals(const Contents& expected, bool salvage) {
  std::set<std::string, OlderWal> logs = WalsIn(path_);
  for (const auto& [name, bytes] : expected.durable_bytes) {
    if (IsWal(name)) logs.insert(name);
  }
  for (const std::string& name : logs) {
    const std::string path = PathOf(name);
    std::optional<Fault> fault = Fault{path + " is missing"};
    if (fs::exists(path)) {
      const RecordFileEnd end = WalkWal(path);
      fault = FindFault(path, end, DurableBytes(expected, name));
      if (!fault && end.kind == RecordFileEnd::Kind::kInRoom) *TrackWal(name) = end.valid_bytes;
    }
    if (!fault) continue;
    if (!salvage) FailUnlessSalvaged("the log " + fault->description);
    LogWarning(
        fmt::format("the log {}: the commits from there on are given up", fault->description));
    return GiveUpWals(name, fault->valid_bytes);
  }
}

// The faulty log changes last, so that a salvage that is interrupted is asked for again.
void StoreFiles::GiveUpWals(const std::string& first, uint64_t valid_bytes) {
  const auto is_later = [&first](const std::string& name) {
    return IsWal(name) && OlderWal()(first, name);
  };
  inventory_.Update([&](Contents& contents) {
    contents.has_lost_commits = true;
    std::erase_if(contents.durable_bytes, [&](const auto& file) { return is_later(file.first); });
  });
  for (const std::string& name : WalsIn(path_)) {
    if (is_later(name)) fs::rename(PathOf(name), SetAsidePathFor(name));
  }
  io::SyncDirectory(path_);
  if (fs::exists(PathOf(first))) {
    fs::copy_file(PathOf(first), SetAsidePathFor(first));
    const io::File log(PathOf(first), O_WRONLY);
    log.Truncate(valid_bytes);
    log.Sync();
  }
  inventory_.Update([&first](Contents& contents) { contents.durable_bytes.erase(first); });
}

std::string StoreFiles::SetAsidePathFor(const std::string& name) const {
  fs::create_directory(set_aside_);
  std::string path = set_aside_ + "/" + name;
  while (fs::exists(path)) path += ".again";
  return path;
}

void StoreFiles::SyncWals(Contents& contents) const {
  for (const std::string& name : WalsIn(path_)) {
    const io::File log(PathOf(name), O_RDONLY);
    const uint64_t size = TrackedSize(name).value_or(log.Size());
    if (size > DurableBytes(contents, name)) log.Sync();
    contents.durable_bytes[name] = size;
  }
}

std::shared_ptr<WalSize> StoreFiles::TrackWal(const std::string& name) {
  const std::lock_guard lock(sizes_mutex_);
  return wal_sizes_[name] = std::make_shared<WalSize>(0);
}

std::optional<uint64_t> StoreFiles::TrackedSize(const fs::path& file) const {
  const std::lock_guard lock(sizes_mutex_);
  const auto found = wal_sizes_.find(file.filename());
  return found == wal_sizes_.end() ? std::nullopt : std::optional<uint64_t>(*found->second);
}

void StoreFiles::NoteClosed(bool is_flushed) {
  if (!is_flushed) return inventory_.Update([this](Contents& contents) { SyncWals(contents); });
  inventory_.Update([](Contents& contents) {
    std::erase_if(contents.durable_bytes, [](const auto& file) { return IsWal(file.first); });
  });
  for (const std::string& name : WalsIn(path_)) fs::remove(PathOf(name));
}

rocksdb::IOStatus StoreFiles::NewWritableFile(const std::string& path,
                                              const rocksdb::FileOptions& options,
                                              std::unique_ptr<rocksdb::FSWritableFile>* file,
                                              rocksdb::IODebugContext* debug) {
  // RocksDB allocates tens of megabytes ahead, which would take the last of a full disk.
  rocksdb::FileOptions fitting = options;
  const bool has_plenty = MeasureDisk(path_).free_bytes > uint64_t{1} << 30;
  fitting.allow_fallocate &= has_plenty;
  const std::string name = fs::path(path).filename();
  rocksdb::IOStatus status = target()->NewWritableFile(path, fitting, file, debug);
  if (!status.ok()) return status;
  if (IsManifest(name)) *file = std::make_unique<ManifestFile>(std::move(*file), name, inventory_);
  if (IsTableFile(name) && !has_plenty) {
    *file = std::make_unique<SparingTableFile>(std::move(*file), path);
  }
  if (!IsWal(name)) return status;
  if (has_plenty) *file = NewWalFile(std::move(*file), TrackWal(name));
  // The older logs are synced before this one is used. Otherwise a power cut could take the end of
  // one and leave the next, and so undo a deferred commit but not a later one.
  const std::lock_guard lock(wals_mutex_);
  status = StatusOf([this] {
    io::SyncDirectory(path_);
    inventory_.Update([this](Contents& contents) { SyncWals(contents); });
  });
  if (!status.ok()) file->reset();
  return status;
}

rocksdb::IOStatus StoreFiles::NewSequentialFile(const std::string& path,
                                                const rocksdb::FileOptions& options,
                                                std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                                rocksdb::IODebugContext* debug) {
  rocksdb::IOStatus status = target()->NewSequentialFile(path, options, file, debug);
  const std::optional<uint64_t> size = TrackedSize(path);
  if (status.ok() && size) *file = FirstBytesOf(std::move(*file), *size);
  return status;
}

rocksdb::IOStatus StoreFiles::GetFileSize(const std::string& path,
                                          const rocksdb::IOOptions& options, uint64_t* size,
                                          rocksdb::IODebugContext* debug) {
  rocksdb::IOStatus status = target()->GetFileSize(path, options, size, debug);
  if (status.ok()) *size = TrackedSize(path).value_or(*size);
  return status;
}

rocksdb::IOStatus StoreFiles::DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                                         rocksdb::IODebugContext* debug) {
  const std::string name = fs::path(path).filename();
  if (IsTableFile(name) && keeps_table_files_) {
    return StatusOf([&] {
      const std::string kept = SetAsidePathFor(name);
      fs::rename(path, kept);
      LogWarning(fmt::format("the MANIFEST does not list {}, which is now {}", name, kept));
    });
  }
  if (!IsWal(name) && !IsManifest(name)) return target()->DeleteFile(path, options, debug);
  const std::lock_guard lock(wals_mutex_);
  rocksdb::IOStatus status = StatusOf([&] {
    inventory_.Update([&name](Contents& contents) { contents.durable_bytes.erase(name); });
  });
  if (status.ok()) status = target()->DeleteFile(path, options, debug);
  const std::lock_guard sizes_lock(sizes_mutex_);
  if (status.ok()) wal_sizes_.erase(name);
  return status;
}

}  // namespace colonnade::rocks
