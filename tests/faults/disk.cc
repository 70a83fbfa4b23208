#include "faults/disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <tuple>

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;

std::atomic<int> failing_calls = 0;
std::atomic<int> failing_error = 0;
std::mutex failing_mutex;
std::string failing_directory;
std::string failing_extension;

std::string PathOf(int descriptor) {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

bool Fails(DiskFault::Calls call, std::string_view path) {
  if ((failing_calls & call) == 0) return false;
  const std::lock_guard lock(failing_mutex);
  return path.starts_with(failing_directory) && path.ends_with(failing_extension);
}

bool Fails(DiskFault::Calls call, int descriptor) {
  return (failing_calls & call) != 0 && Fails(call, PathOf(descriptor));
}

int Fail() {
  errno = failing_error;
  return -1;
}

constexpr uint64_t kSectorBytes = 512;

// A file is known through links and renames by its inode, and from a later one by its birth.
using FileIdentity = std::tuple<uint64_t, int64_t, uint32_t>;

struct FileSize {
  FileIdentity identity;
  uint64_t size;
};

FileSize Measure(int descriptor, const char* path) {
  struct statx status = {};
  statx(descriptor, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME | STATX_SIZE, &status);
  return {{status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec}, status.stx_size};
}

// In memory that outlasts a child's death.
struct Syncs {
  struct Sync {
    FileSize file;
    std::atomic<bool> is_done;
  };

  void Add(const FileSize& file) {
    Sync& sync = all.at(count++);
    sync.is_done = false;
    sync.file = file;
    sync.is_done = true;
  }

  // What a sector of a log held before a write.
  struct Overwritten {
    FileIdentity file;
    size_t syncs_before;
    uint64_t offset;
    std::array<char, kSectorBytes> bytes;
    std::atomic<bool> is_done;
  };

  bool skips_logs;
  std::atomic<size_t> count;
  std::array<Sync, 1 << 22> all;
  std::atomic<size_t> overwritten_count;
  std::array<Overwritten, 1 << 20> overwritten;
};
Syncs* syncs = nullptr;

int Sync(long call, int descriptor) {
  if (Fails(DiskFault::kSyncs, descriptor)) return Fail();
  if (syncs == nullptr) return static_cast<int>(syscall(call, descriptor));
  if (syncs->skips_logs && PathOf(descriptor).ends_with(".log")) return 0;
  const FileSize file = Measure(descriptor, "");
  usleep(200);  // As a disk would take, so that crashes come during syncs too.
  syncs->Add(file);
  return 0;
}

void NoteOverwrite(int descriptor, uint64_t begin, uint64_t end) {
  if (syncs == nullptr) return;
  const std::string path = PathOf(descriptor);
  if (!path.ends_with(".log")) return;
  const FileSize file = Measure(descriptor, "");
  std::ifstream log(path);
  for (uint64_t at = begin - begin % kSectorBytes; at < end && at + kSectorBytes <= file.size;
       at += kSectorBytes) {
    Syncs::Overwritten& old = syncs->overwritten.at(syncs->overwritten_count++);
    old.is_done = false;
    old.file = file.identity;
    old.syncs_before = syncs->count;
    old.offset = at;
    log.seekg(static_cast<std::streamoff>(at)).read(old.bytes.data(), kSectorBytes);
    old.is_done = true;
  }
}

// What the syncs of one file have made durable.
struct Synced {
  uint64_t size = 0;
  size_t syncs = 0;  // The number of syncs, of any file, up to this one's last.
};

// Goes back through the file's writes since its last sync, and undoes some for each sector.
void UndoOverwrites(const fs::path& path, const FileSize& file, const Synced& synced,
                    std::mt19937_64& random) {
  std::fstream log(path);
  for (size_t at = syncs->overwritten_count; at-- > 0;) {
    const Syncs::Overwritten& old = syncs->overwritten.at(at);
    if (old.is_done && old.file == file.identity && old.syncs_before >= synced.syncs &&
        old.offset + kSectorBytes <= file.size && random() % 2 == 0) {
      log.seekp(static_cast<std::streamoff>(old.offset)).write(old.bytes.data(), kSectorBytes);
    }
  }
}

}  // namespace

DiskFault::DiskFault(const std::string& directory, int calls, int error,
                     const std::string& extension) {
  const std::lock_guard lock(failing_mutex);
  failing_directory = fs::canonical(directory);
  failing_extension = extension;
  failing_error = error;
  failing_calls = calls;
}

DiskFault::~DiskFault() { failing_calls = 0; }

void RecordSyncs(bool skip_logs) {
  syncs = static_cast<Syncs*>(mmap(nullptr, sizeof(Syncs), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  syncs->skips_logs = skip_logs;
}

void CutPower(const std::string& directory, std::mt19937_64& random) {
  std::map<FileIdentity, Synced> synced;
  for (size_t at = 0, count = syncs->count.exchange(0); at < count; ++at) {
    Syncs::Sync& sync = syncs->all.at(at);
    if (sync.is_done.exchange(false)) synced[sync.file.identity] = {sync.file.size, at + 1};
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_regular_file()) continue;
    FileSize file = Measure(AT_FDCWD, entry.path().c_str());
    const uint64_t safe = std::min(synced[file.identity].size, file.size);
    file.size = random() % 2 == 0 ? safe : safe + random() % (file.size - safe + 1);
    fs::resize_file(entry, file.size);
    if (entry.path().extension() == ".log")
      UndoOverwrites(entry, file, synced[file.identity], random);
    syncs->Add(file);
  }
  syncs->overwritten_count = 0;
}

}  // namespace colonnade::test

using colonnade::test::DiskFault;

extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (!colonnade::test::Fails(DiskFault::kWrites, descriptor)) {
    return syscall(SYS_write, descriptor, bytes, size);
  }
  syscall(SYS_write, descriptor, bytes, size / 2);
  return colonnade::test::Fail();
}

extern "C" ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  colonnade::test::NoteOverwrite(descriptor, offset, offset + size);
  if (!colonnade::test::Fails(DiskFault::kWrites, descriptor)) {
    return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
  }
  syscall(SYS_pwrite64, descriptor, bytes, size / 2, offset);
  return colonnade::test::Fail();
}

extern "C" ssize_t pread(int descriptor, void* bytes, size_t size, off_t offset) {
  if (colonnade::test::Fails(DiskFault::kReads, descriptor)) return colonnade::test::Fail();
  return syscall(SYS_pread64, descriptor, bytes, size, offset);
}

extern "C" int unlink(const char* path) noexcept {
  // RocksDB doubles some of the slashes in its paths.
  const std::string normal = std::filesystem::path(path).lexically_normal();
  if (colonnade::test::Fails(DiskFault::kRemovals, normal)) return colonnade::test::Fail();
  return unlinkat(AT_FDCWD, path, 0);
}

extern "C" int fsync(int descriptor) { return colonnade::test::Sync(SYS_fsync, descriptor); }

extern "C" int fdatasync(int descriptor) {
  return colonnade::test::Sync(SYS_fdatasync, descriptor);
}
