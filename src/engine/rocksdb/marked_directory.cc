#include "engine/rocksdb/marked_directory.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <charconv>
#include <filesystem>
#include <system_error>

#include "colonnade/error.h"
#include "engine/engine.h"
#include "model/guid.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;
using Use = MarkedDirectory::Use;

constexpr std::string_view kMarkerPrefix = "Colonnade format ";

// Returns the absolute path of a directory that is there.
std::string Prepared(const std::string& path, DirectoryKind kind, Use use) {
  if (path.empty()) throw Error(Code::kInvalidArgument, "the name of the directory is empty");
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_directory(path, error)) {
    throw Error(Code::kNotADatabase, fmt::format("{} is a file, not a directory", path));
  }
  if (use == Use::kRead && !fs::exists(fs::path(path) / kind.marker)) {
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not {}: it has no file {}", path, kind.noun, kind.marker));
  }
  fs::create_directories(path, error);
  if (error) io::FailIo("create", path, error);
  return fs::absolute(path);
}

}  // namespace

MarkedDirectory::MarkedDirectory(const std::string& path, DirectoryKind kind, Use use) try
    : kind_(kind),
      use_(use),
      path_(Prepared(path, kind, use)),
      lock_(path_,
            use == Use::kRead ? DirectoryLock::Mode::kShared : DirectoryLock::Mode::kExclusive) {
  const bool is_marked = fs::exists(*this / kind_.marker);
  if (is_marked && use != Use::kRestore) {
    format_ = ReadMarker();
    return;
  }
  if (use != Use::kRestore && fs::exists(UnfinishedMarker(Use::kRestore))) {
    throw Error(Code::kNotADatabase,
                fmt::format("a restore into {} was interrupted: run it again", path_));
  }
  if (!is_marked && fs::exists(UnfinishedMarker(use))) RemoveUnfinishedStore();
  CheckEmpty();
  Begin();
} catch (const fs::filesystem_error& error) {
  io::FailIo("use", error.path1(), error.code());
}

std::string MarkedDirectory::UnfinishedMarker(Use use) const {
  return *this / kind_.marker + (use == Use::kRestore ? ".restoring" : ".new");
}

void MarkedDirectory::Begin() {
  const io::File marker(UnfinishedMarker(use_), O_WRONLY | O_CREAT | O_TRUNC);
  marker.Write(0, fmt::format("{}{}\n", kMarkerPrefix, kFirstFormatVersion));
  marker.Sync();
  io::SyncDirectory(path_);
  is_new_ = true;
}

void MarkedDirectory::Mark() {
  if (!is_new_) return;
  if (use_ == Use::kRestore) {
    const io::File restored(*this / kRestoredFile, O_WRONLY | O_CREAT | O_TRUNC);
    restored.Write(0, NewGuid() + "\n");
    restored.Sync();
  }
  std::error_code error;
  fs::rename(UnfinishedMarker(use_), *this / kind_.marker, error);
  if (error) io::FailIo("write", *this / kind_.marker, error);
  is_new_ = false;
  io::SyncDirectory(path_);
}

// One digit changes within one sector, so a crash leaves the old marker or the new.
void MarkedDirectory::RaiseFormat(int version) {
  if (version <= format_) return;
  const io::File marker(is_new_ ? UnfinishedMarker(use_) : *this / kind_.marker, O_WRONLY);
  marker.Write(0, fmt::format("{}{}\n", kMarkerPrefix, version));
  marker.Sync();
  format_ = version;
}

std::string MarkedDirectory::ReadIncarnation() const {
  constexpr size_t kLongestName = 64;
  if (std::error_code missing; !fs::exists(*this / kRestoredFile, missing)) return {};
  return io::File(*this / kRestoredFile, O_RDONLY).Read(0, kLongestName);
}

void MarkedDirectory::Abandon() const {
  if (!is_new_) return;
  try {
    RemoveUnfinishedStore();
    fs::remove(UnfinishedMarker(use_));
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the next attempt tries.
  }
}

void MarkedDirectory::RemoveUnfinishedStore() const {
  for (const std::string_view name :
       {kStoreFolder, kScratchFolder, kInventoryFile, kReserveFile, kRestoredFile}) {
    fs::remove_all(*this / name);
  }
}

std::string MarkedDirectory::NewEmptyFolder(std::string_view name) const {
  std::string folder = *this / name;
  std::error_code error;
  if (fs::is_directory(folder, error) && fs::is_empty(folder, error)) return folder;
  fs::remove_all(folder, error);
  if (!error) fs::create_directory(folder, error);
  if (error && error != std::errc::no_space_on_device) io::FailIo("create", folder, error);
  return folder;
}

void MarkedDirectory::CheckEmpty() const {
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    // The root of a new file system has "lost+found".
    if (name == "lost+found" || entry.path() == UnfinishedMarker(use_)) continue;
    const std::string problem =
        use_ == Use::kRestore ? "empty"
                              : fmt::format("{}: it has no file {}", kind_.noun, kind_.marker);
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not {}, and holds other files such as {}; name a new or empty "
                            "directory",
                            path_, problem, Quoted(name)));
  }
}

int MarkedDirectory::ReadMarker() const {
  const std::string path = *this / kind_.marker;
  constexpr size_t kLongestMarker = 64;
  const std::string text = io::File(path, O_RDONLY).Read(0, kLongestMarker);
  int version = 0;
  if (text.starts_with(kMarkerPrefix)) {
    std::from_chars(text.data() + kMarkerPrefix.size(), text.data() + text.size(), version);
  }
  if (version < 1) {
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not {}: {} names no format", path_, kind_.noun, path));
  }
  if (version > kFormatVersion) {
    throw Error(Code::kNewerFormat,
                fmt::format("{} names format version {}, and this release reads up to version {}",
                            path, version, kFormatVersion));
  }
  return version;
}

}  // namespace colonnade::rocks
