#pragma once

#include <iconv.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/data_file.h"

namespace colonnade::io {

// Reads the lines of a text file, which may be gzipped, as UTF-8 without a byte order mark. A line
// ends at LF, CRLF or CR. Unlike ReadLines(), it keeps empty lines and the ends of lines, because a
// quoted field of CSV may hold both. Not thread-safe.
class TextReader {
 public:
  // The longest line that it takes.
  static constexpr size_t kMaxLineBytes = size_t{64} << 20;

  // Opens the file. `encoding` is a name that iconv knows, or "binary" for the bytes as they are.
  // Any other is kInvalidArgument.
  TextReader(const std::string& path, const std::string& encoding);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader() {
    if (converter_ != nullptr) iconv_close(converter_);
  }

  // Returns the next line with its end, or an empty view at the end of the file. The view lasts
  // until the next call. Throws kBadLoadFile if the line is not text in the encoding, and
  // kLimitExceeded if it is too long.
  std::string_view NextLine();
  // Drops lines until the next one has the given number, or the file ends.
  void SkipTo(int64_t line);

  // The number of the last line that was read. The first line is 1.
  int64_t line() const { return line_; }
  // The file that is being read.
  const InputFile& file() const { return file_; }

 private:
  // Converts another block of the file into `text_`. Returns false if there is none.
  bool Fill();

  InputFile file_;
  const std::string encoding_;
  const bool is_binary_;
  iconv_t converter_;  // Null if the bytes stay as they are.
  std::string raw_;    // Bytes that have been read, and are not a whole character yet.
  std::string text_;   // Text that has been converted.
  size_t taken_ = 0;   // How many bytes of `text_` have been returned as lines.
  int64_t line_ = 0;
  bool is_stuck_ = false;  // The conversion has stopped at bytes that are no text.
};

}  // namespace colonnade::io
