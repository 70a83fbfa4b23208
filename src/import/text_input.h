#pragma once

#include <iconv.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "io/data_file.h"

namespace colonnade::import {

// The most that one record may take in its file.
inline constexpr size_t kMaxRecordBytes = size_t{64} << 20;

// Throws kBadLoadFile.
[[noreturn]] void FailAt(int64_t line, std::string_view problem);

// The lines of a file, which may be gzipped, as UTF-8 without a byte order mark. With the encoding
// "binary" they are the bytes of the file.
class TextInput {
 public:
  TextInput(const std::string& path, const std::string& encoding);
  TextInput(const TextInput&) = delete;
  TextInput& operator=(const TextInput&) = delete;
  ~TextInput() { iconv_close(converter_); }

  // Returns the next line with its LF, CRLF or CR, or nothing at the end. It lasts until the next
  // call.
  std::string_view NextLine();
  int64_t line() const { return line_; }
  const io::InputFile& file() const { return file_; }

 private:
  bool Fill();

  io::InputFile file_;
  const std::string encoding_;
  const bool is_binary_;
  iconv_t converter_;
  std::string raw_;  // What has been read, and is not a whole character yet.
  std::string text_;
  size_t taken_ = 0;  // Of `text_`.
  int64_t line_ = 0;
  bool is_stuck_ = false;  // At bytes that are no text.
};

}  // namespace colonnade::import
