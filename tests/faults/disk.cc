#include "faults/disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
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

// A file is known through links and renames by its inode, and from a later one by its birth.
struct FileSize {
  std::tuple<uint64_t, int64_t, uint32_t> identity;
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

  bool skips_logs;
  std::atomic<size_t> count;
  std::array<Sync, 1 << 22> all;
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
  std::map<decltype(FileSize::identity), uint64_t> synced;
  for (size_t at = 0, count = syncs->count.exchange(0); at < count; ++at) {
    Syncs::Sync& sync = syncs->all.at(at);
    uint64_t& size = synced[sync.file.identity];
    if (sync.is_done.exchange(false)) size = std::max(size, sync.file.size);
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_regular_file()) continue;
    FileSize file = Measure(AT_FDCWD, entry.path().c_str());
    const uint64_t safe = std::min(synced[file.identity], file.size);
    file.size = random() % 2 == 0 ? safe : safe + random() % (file.size - safe + 1);
    fs::resize_file(entry, file.size);
    syncs->Add(file);
  }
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
