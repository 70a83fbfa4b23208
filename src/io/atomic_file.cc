#include "io/atomic_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "io/file.h"
#include "model/guid.h"
#include "model/text.h"

namespace colonnade::io {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // Less the umask.

// Returns the regular or missing file that `path` leads to, or an empty path if it leads to
// anything else.
fs::path ReplaceableTarget(const fs::path& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    // A link in /proc, to which /dev/stdout leads, stands for a file that is open already.
    const fs::path directory = fs::canonical(target.parent_path(), error);
    if (links == kMaxLinks || directory.native().starts_with("/proc/")) return {};
    target = directory / fs::read_symlink(target, error);
  }
  return !fs::exists(target, error) || fs::is_regular_file(target, error) ? target : fs::path();
}

fs::path DraftBeside(const fs::path& target) {
  return target.parent_path() / fmt::format(".colonnade-{}.part", NewGuid());
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)), target_(ReplaceableTarget(path_)) {
  if (target_.empty()) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    Check(descriptor_ >= 0);
  } else {
    OpenDraft();
  }
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

// The draft has no name where the file system allows that, so a killed process leaves nothing.
void AtomicFile::OpenDraft() {
  struct stat old = {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  Check(replaces ? access(target_.c_str(), W_OK) == 0 : errno == ENOENT);
  const mode_t mode = replaces ? old.st_mode & ACCESSPERMS : kNewFileMode;
  descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ < 0 && errno == EOPNOTSUPP) {
    draft_ = DraftBeside(target_);
    descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  }
  Check(descriptor_ >= 0);
  if (!replaces) return;
  // Only root may give a file away, and some file systems have neither owners nor modes.
  std::ignore = fchown(descriptor_, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
  std::ignore = fchmod(descriptor_, mode);
}

void AtomicFile::Commit() {
  if (target_.empty()) return;
  Check(fsync(descriptor_) == 0);
  if (draft_.empty()) {
    draft_ = DraftBeside(target_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    Check(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  }
  Check(rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();

  // A directory that may be written but not read cannot be synced.
  const int directory = open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  const bool is_synced = fsync(directory) == 0;
  close(directory);
  Check(is_synced);
}

void AtomicFile::Check(bool succeeded) const {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  FailIo("write", Quoted(path_.native()), cause);
}

}  // namespace colonnade::io
