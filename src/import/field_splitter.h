#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "import/import.h"
#include "import/text_input.h"

namespace colonnade::import {

// The most fields of one record.
inline constexpr size_t kMaxFields = 100'000;

// Splits lines as RFC 4180 does, but a quote within a plain field is text (5" pipe), and spaces
// around a field are padding. CSV libraries take the first for an error, or else let a stray quote
// swallow the lines after it.
class FieldSplitter {
 public:
  FieldSplitter(TextInput& input, char delimiter, const FileOptions& options)
      : input_(input), delimiter_(delimiter), options_(options) {}

  // Moves to the next record that is not all empty, if there is one.
  bool Next();
  std::vector<std::string>& fields() { return fields_; }
  int64_t line() const { return line_; }

 private:
  void Split();
  std::string TakeQuoted();
  std::string TakePlain();
  std::string_view WithoutPadding(std::string_view text) const;

  TextInput& input_;
  const char delimiter_;
  const FileOptions& options_;
  std::string_view rest_;  // Of the current line.
  std::vector<std::string> fields_;
  int64_t line_ = 0;
  size_t record_bytes_ = 0;
};

}  // namespace colonnade::import
