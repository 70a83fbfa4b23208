#include "engine/rocksdb/directory_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <mutex>
#include <vector>

#include "colonnade/error.h"

namespace colonnade::rocks {
namespace {

// The descriptors that hold locks in this process. A child closes its copies as it starts.
struct HeldLocks {
  std::mutex mutex;
  std::vector<int> descriptors;
};

HeldLocks& Held() {
  // It is never destroyed, since a database in a static variable closes while the process exits.
  static HeldLocks* const held = [] {
    ::pthread_atfork([] { Held().mutex.lock(); }, [] { Held().mutex.unlock(); },
                     [] {
                       for (const int descriptor : Held().descriptors) ::close(descriptor);
                       Held().descriptors.clear();
                       Held().mutex.unlock();
                     });
    return new HeldLocks;
  }();
  return *held;
}

}  // namespace

DirectoryLock::DirectoryLock(const std::string& path, Mode mode)
    : directory_(path, O_RDONLY | O_DIRECTORY) {
  const std::lock_guard lock(Held().mutex);
  if (::flock(directory_.descriptor(), (mode == Mode::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) !=
      0) {
    if (errno != EWOULDBLOCK) io::FailIo("lock", path);
    throw Error(Code::kInUse, fmt::format("the directory {} is in use: close the program that has "
                                          "it open or, if that is a server, connect to it",
                                          path));
  }
  Held().descriptors.push_back(directory_.descriptor());
}

DirectoryLock::~DirectoryLock() {
  const std::lock_guard lock(Held().mutex);
  // Closing would not do while a child that is about to exec still has the descriptor.
  ::flock(directory_.descriptor(), LOCK_UN);
  std::erase(Held().descriptors, directory_.descriptor());
}

}  // namespace colonnade::rocks
