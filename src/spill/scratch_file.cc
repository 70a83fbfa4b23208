#include "spill/scratch_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cassert>
#include <cstring>
#include <utility>

#include "colonnade/error.h"

namespace colonnade {

ScratchFile::ScratchFile(std::string directory) : directory_(std::move(directory)) {
  std::string path = directory_ + "/spill-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) Fail();
  unlink(path.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::Append(std::string_view bytes) {
  constexpr size_t kBufferBytes = size_t{256} << 10;
  unwritten_ += bytes;
  if (unwritten_.size() >= kBufferBytes) Write();
}

ScratchFile::Extent ScratchFile::EndExtent() {
  Write();
  return {std::exchange(extent_begin_, size_), size_};
}

void ScratchFile::Read(uint64_t offset, std::span<char> bytes) const {
  assert(offset + bytes.size() <= extent_begin_);
  if (pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes))
    Fail();
}

void ScratchFile::Write() {
  for (std::string_view rest = unwritten_; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0) Fail();
    rest.remove_prefix(written);
  }
  size_ += unwritten_.size();
  unwritten_.clear();
}

void ScratchFile::Fail() const {
  throw Error(Code::kIoError,
              fmt::format("cannot use a scratch file in {}: {}", directory_, std::strerror(errno)));
}

}  // namespace colonnade
