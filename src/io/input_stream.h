#pragma once

#include <cstdint>
#include <istream>
#include <streambuf>
#include <string>

#include "io/data_file.h"

namespace colonnade::io {

// An InputFile as a std::istream, for a reader that takes one. A failure of the file is thrown as
// the file's own Error, so it never looks like the end. The stream cannot seek.
class InputStream final : private std::streambuf, public std::istream {
 public:
  // The file must outlive the stream.
  explicit InputStream(InputFile& file);

  // How many bytes have been taken from the stream.
  int64_t position() const { return buffered_ - (egptr() - gptr()); }

 private:
  std::streambuf::int_type underflow() override;

  InputFile& file_;
  std::string buffer_;
  int64_t buffered_ = 0;  // All the bytes that have been put in `buffer_` so far.
};

}  // namespace colonnade::io
