#include "io/spool_file.h"

#include <cassert>
#include <utility>

#include "io/file.h"

namespace colonnade::io {

SpoolFile::SpoolFile(std::string description)
    : description_(std::move(description)), file_(std::tmpfile()) {
  if (!file_) FailIo("create", description_);
}

void SpoolFile::Write(std::string_view bytes) {
  assert(!is_reading_);
  const size_t size = bytes.size();
  if (std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
      std::fwrite(bytes.data(), 1, size, file_.get()) != size) {
    FailIo("write", description_);
  }
}

void SpoolFile::Rewind() {
  // Seeking writes what is still buffered, and that is how it can fail.
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) FailIo("write", description_);
  is_reading_ = true;
}

bool SpoolFile::Read(std::string& bytes) {
  assert(is_reading_);
  size_t size = 0;
  const bool found = std::fread(&size, sizeof size, 1, file_.get()) == 1;
  bytes.resize(size);
  if (std::fread(bytes.data(), 1, size, file_.get()) != size || std::ferror(file_.get()) != 0) {
    FailIo("read", description_);
  }
  return found;
}

}  // namespace colonnade::io
