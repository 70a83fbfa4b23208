#pragma once

#include <cstdint>
#include <string>

#include "io/file.h"

namespace colonnade::rocks {

// An flock on a directory, held for as long as this object lives. A child of fork() does not share
// it, so workers that outlive their parent's use of a database keep nobody out.
class DirectoryLock {
 public:
  // Whether other holders of a shared lock are let in.
  enum class Mode : uint8_t { kShared, kExclusive };

  // Takes the lock, or throws kInUse rather than wait for it.
  DirectoryLock(const std::string& path, Mode mode);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  const io::File directory_;
};

}  // namespace colonnade::rocks
