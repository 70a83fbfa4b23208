#include "engine/rocksdb/marked_directory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <system_error>

#include "colonnade/error.h"
#include "engine/engine.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;
using Use = MarkedDirectory::Use;

constexpr std::string_view kMarkerPrefix = "Colonnade format ";

[[noreturn]] void Fail(std::string_view action, const std::string& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw Error(Code::kIoError, fmt::format("cannot {} {}: {}", action, path, error.message()));
}

// Returns the absolute path of a directory that is there.
std::string Prepared(const std::string& path, DirectoryKind kind, Use use) {
  if (path.empty()) throw Error(Code::kInvalidArgument, "the name of the directory is empty");
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_directory(path, error)) {
    throw Error(Code::kNotADatabase, fmt::format("{} is a file, not a directory", path));
  }
  if (use == Use::kRead && !fs::exists(fs::path(path) / kind.marker)) {
    throw Error(Code::kNotADatabase, fmt::format("{} is not {}", path, kind.noun));
  }
  fs::create_directories(path, error);
  if (error) Fail("create", path, error);
  return fs::absolute(path);
}

}  // namespace

MarkedDirectory::File::File(const std::string& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) Fail("open", path);
}

MarkedDirectory::File::~File() { ::close(descriptor_); }

MarkedDirectory::MarkedDirectory(const std::string& path, DirectoryKind kind, Use use) try
    : kind_(kind), path_(Prepared(path, kind, use)), lock_(path_, O_RDONLY | O_DIRECTORY) {
  if (::flock(lock_.descriptor(), (use == Use::kRead ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) Fail("lock", path_);
    throw Error(Code::kInUse, fmt::format("the directory {} is in use: close the program that has "
                                          "it open or, if that is a server, connect to it",
                                          path_));
  }
  if (use != Use::kFill && fs::exists(*this / kind_.marker)) {
    CheckMarker();
  } else {
    CheckEmpty(use);
    if (use == Use::kWrite) Mark();
  }
} catch (const fs::filesystem_error& error) {
  Fail("use", error.path1(), error.code());
}

void MarkedDirectory::Mark() const {
  const std::string unfinished = UnfinishedMarker();
  const std::string text = fmt::format("{}{}\n", kMarkerPrefix, kFormatVersion);
  const File marker(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
  if (::write(marker.descriptor(), text.data(), text.size()) != std::ssize(text) ||
      ::fsync(marker.descriptor()) != 0 ||
      ::rename(unfinished.c_str(), (*this / kind_.marker).c_str()) != 0) {
    Fail("write", unfinished);
  }
  if (::fsync(lock_.descriptor()) != 0) Fail("sync", path_);
}

std::string MarkedDirectory::NewEmptyFolder(std::string_view name) const {
  std::string folder = *this / name;
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) fs::create_directory(folder, error);
  if (error) Fail("create", folder, error);
  return folder;
}

void MarkedDirectory::CheckEmpty(Use use) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    // The root of a new file system has "lost+found".
    if (name == "lost+found" || entry.path() == UnfinishedMarker()) continue;
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not {}, and holds other files such as {}; name a new or empty "
                            "directory",
                            path_, use == Use::kFill ? "empty" : kind_.noun, Quoted(name)));
  }
}

void MarkedDirectory::CheckMarker() const {
  const std::string path = *this / kind_.marker;
  std::string text(64, '\0');
  const ssize_t size = ::read(File(path, O_RDONLY).descriptor(), text.data(), text.size());
  text.resize(std::max<ssize_t>(size, 0));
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
                fmt::format("{} has format version {}, and this release reads up to version {}",
                            path_, version, kFormatVersion));
  }
}

}  // namespace colonnade::rocks
