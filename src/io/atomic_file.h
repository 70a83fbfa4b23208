#pragma once

#include <filesystem>

namespace colonnade::io {

// A new file that takes the place of `path` only when it is committed, so that a failure, a signal
// or a power cut leaves either the old file or the whole new one. It keeps the old file's
// permissions, and a symbolic link to that goes on leading to it. A pipe, a device or /dev/stdout
// cannot be replaced, and is written directly. Failures are kIoError, and name the file.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  // Discards the file unless it was committed.
  ~AtomicFile();

  // Where to write. This object closes it.
  int descriptor() const { return descriptor_; }

  // Syncs the file and puts it in place.
  // REQUIRES: all that is to be written has reached the descriptor.
  void Commit();

 private:
  void OpenDraft();
  // Throws with the cause in errno unless a call has `succeeded`.
  void Check(bool succeeded) const;

  const std::filesystem::path path_;
  std::filesystem::path target_;  // Where the links of `path_` lead. Empty if it is not replaced.
  std::filesystem::path draft_;   // The new file's name before the commit, once it has one.
  int descriptor_ = -1;
};

}  // namespace colonnade::io
