#include "engine/rocksdb/data_directory.h"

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

constexpr std::string_view kMarkerName = "COLONNADE";
constexpr std::string_view kUnfinishedMarkerName = "COLONNADE.new";
constexpr std::string_view kMarkerPrefix = "Colonnade format ";

[[noreturn]] void Fail(std::string_view action, const std::string& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw Error(Code::kIoError, fmt::format("cannot {} {}: {}", action, path, error.message()));
}

std::string Created(const std::string& path) {
  if (path.empty()) throw Error(Code::kInvalidArgument, "the name of the directory is empty");
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_directory(path, error)) {
    throw Error(Code::kNotADatabase, fmt::format("{} is a file, not a directory", path));
  }
  fs::create_directories(path, error);
  if (error) Fail("create", path, error);
  return path;
}

void CheckEmpty(const std::string& path) {
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    // The root of a new file system has "lost+found".
    if (name == "lost+found" || name == kUnfinishedMarkerName) continue;
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not a Colonnade database, and holds other files such as {}; "
                            "name a new or empty directory",
                            path, Quoted(name)));
  }
}

}  // namespace

DataDirectory::File::File(const std::string& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) Fail("open", path);
}

DataDirectory::File::~File() { ::close(descriptor_); }

DataDirectory::DataDirectory(const std::string& path) try
    : path_(fs::absolute(Created(path))), lock_(path_, O_RDONLY | O_DIRECTORY) {
  if (::flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) Fail("lock", path_);
    throw Error(Code::kInUse, fmt::format("the directory {} is in use: close the program that has "
                                          "it open or, if that is a server, connect to it",
                                          path_));
  }
  if (fs::exists(fs::path(path_) / kMarkerName)) {
    CheckMarker();
  } else {
    CheckEmpty(path_);
    WriteMarker();
  }
  fs::remove_all(scratch_path());
  fs::create_directory(scratch_path());
} catch (const fs::filesystem_error& error) {
  Fail("use", error.path1(), error.code());
}

void DataDirectory::WriteMarker() const {
  const std::string unfinished = fs::path(path_) / kUnfinishedMarkerName;
  const std::string text = fmt::format("{}{}\n", kMarkerPrefix, kFormatVersion);
  const File marker(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
  if (::write(marker.descriptor(), text.data(), text.size()) != std::ssize(text) ||
      ::fsync(marker.descriptor()) != 0) {
    Fail("write", unfinished);
  }
  fs::rename(unfinished, fs::path(path_) / kMarkerName);
  if (::fsync(lock_.descriptor()) != 0) Fail("sync", path_);
}

void DataDirectory::CheckMarker() const {
  const std::string path = fs::path(path_) / kMarkerName;
  std::string text(64, '\0');
  const ssize_t size = ::read(File(path, O_RDONLY).descriptor(), text.data(), text.size());
  text.resize(std::max<ssize_t>(size, 0));
  int version = 0;
  if (text.starts_with(kMarkerPrefix)) {
    std::from_chars(text.data() + kMarkerPrefix.size(), text.data() + text.size(), version);
  }
  if (version < 1) {
    throw Error(Code::kNotADatabase,
                fmt::format("{} is not a Colonnade database: {} names no format", path_, path));
  }
  if (version > kFormatVersion) {
    throw Error(Code::kNewerFormat,
                fmt::format("{} has format version {}, and this release reads up to version {}",
                            path_, version, kFormatVersion));
  }
}

}  // namespace colonnade::rocks
