#include "io/data_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cassert>
#include <cstring>

#include "io/failure.h"
#include "io/file.h"
#include "model/text.h"

namespace colonnade::io {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kBufferBytes = 128 << 10;

// Returns the cause of the file's last failure, or nothing if it has had none.
std::string_view ErrorOf(gzFile file) {
  int code = Z_OK;
  const std::string_view message = gzerror(file, &code);
  // zlib puts the path in front.
  return code == Z_OK ? "" : message.substr(message.rfind(": ") + 2);
}

// Returns where `path` leads from `root`. Throws kNotPermitted if that is outside of `root`.
fs::path Beneath(const fs::path& root, const fs::path& path) {
  std::error_code error;
  const fs::path top = fs::canonical(root, error);
  fs::path real = top / path;
  // The first round stops resolving links at a missing part, which a later ".." may cancel.
  for (int round = 0; round < 2 && !error; ++round) real = fs::weakly_canonical(real, error);
  // A link that is left after that leads to nothing yet, and writing would follow it.
  if (error || std::ranges::mismatch(top, real).in1 != top.end() ||
      fs::is_symlink(fs::symlink_status(real, error))) {
    throw Error(Code::kNotPermitted,
                fmt::format("{} is not beneath the server's --file-root", Quoted(path.native())));
  }
  return real;
}

}  // namespace

bool IsClusterFile(std::string_view name) {
  return name.starts_with("fs://") || name.starts_with("dfs://");
}

fs::path ResolveFile(std::string_view name, const FileAccess& access) {
  if (access.kind == FileAccess::Kind::kNone) {
    throw Error(Code::kNotPermitted,
                fmt::format("the file {} cannot be used: {}", Quoted(name), access.advice));
  }
  if (name.find('\0') != std::string_view::npos) {
    throw Error(Code::kInvalidArgument, fmt::format("the file name {} has a NUL", Quoted(name)));
  }
  if (IsClusterFile(name) || name.starts_with("file://")) name.remove_prefix(name.find(':') + 3);
  const char* const home = std::getenv("HOME");
  const fs::path path =
      home != nullptr && ConsumePrefix(name, "~/") ? fs::path(home) / name : fs::path(name);
  return access.kind == FileAccess::Kind::kBeneathRoot ? Beneath(access.root, path) : path;
}

bool IsPipeOrDevice(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing);
}

void GzipCloser::operator()(gzFile_s* file) const { gzclose(file); }

InputFile::InputFile(const fs::path& path)
    : quoted_name_(Quoted(path.native())), file_(gzopen(path.c_str(), "rbe")) {
  if (!file_) {
    Fail(errno == ENOENT ? Code::kFileNotFound : Code::kIoError, "read", quoted_name_,
         std::strerror(errno));
  }
  gzbuffer(file_.get(), kBufferBytes);
  std::error_code error;
  if (const auto size = fs::file_size(path, error); !error) size_ = static_cast<int64_t>(size);
}

size_t InputFile::Read(std::span<char> buffer) {
  size_t count = 0;
  if (failure_.empty()) {
    count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
    failure_ = ErrorOf(file_.get());
  }
  if (count == 0 && !failure_.empty()) Fail(Code::kIoError, "read", quoted_name_, failure_);
  offset_ = gzoffset(file_.get());
  return count;
}

std::string InputFile::ReadAll(size_t max_bytes) {
  std::string text;
  for (std::string block(kBufferBytes, '\0'); const size_t count = Read(block);) {
    text.append(block, 0, count);
    if (text.size() > max_bytes) {
      Fail(Code::kLimitExceeded, "read", quoted_name_,
           fmt::format("it has over {} bytes", max_bytes));
    }
  }
  return text;
}

OutputFile::OutputFile(const fs::path& path)
    : quoted_name_(Quoted(path.native())), destination_(path) {
  // zlib closes the descriptor that it is given.
  file_.reset(gzdopen(fcntl(destination_.descriptor(), F_DUPFD_CLOEXEC, 0),
                      path.extension() == ".gz" ? "wb" : "wbT"));
  if (!file_) FailIo("write", quoted_name_);
  gzbuffer(file_.get(), kBufferBytes);
}

void OutputFile::Write(std::string_view bytes) {
  assert(file_ != nullptr);
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    Fail(Code::kIoError, "write", quoted_name_, ErrorOf(file_.get()));
  }
}

void OutputFile::Close() {
  assert(file_ != nullptr);
  if (gzclose(file_.release()) != Z_OK) FailIo("write", quoted_name_);
  destination_.Commit();
}

}  // namespace colonnade::io
