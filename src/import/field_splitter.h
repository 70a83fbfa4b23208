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

// A delimiter that no line holds, and so makes each one field.
inline constexpr char kNoDelimiter = '\n';

struct SplitField {
  std::string text = {};
  bool is_quoted = false;

  // Whether it holds nothing but padding.
  bool is_blank() const;
  bool operator==(const SplitField&) const = default;
};

// Splits lines as RFC 4180 does, but a quote within a plain field is text (5" pipe), and spaces
// around a field are padding. CSV libraries take the first for an error, or else let a stray quote
// swallow the lines after it.
class FieldSplitter {
 public:
  FieldSplitter(TextInput& input, char delimiter, const FileOptions& options)
      : input_(input), delimiter_(delimiter), options_(options) {}

  // Moves to the next record that is not all blank, if there is one.
  bool Next();
  std::vector<SplitField>& fields() { return fields_; }
  // The line on which the record starts.
  int64_t line() const { return line_; }

  // Throws kBadLoadFile for the record. The message gives `advice`, or names --escape instead if
  // the record looks as if backslashes escape in this file.
  [[noreturn]] void Fail(std::string_view problem, std::string_view advice) const;

 private:
  void Split();
  // Reads a further line of the record. Returns false if there is none, or the record is too long.
  bool ReadOn();
  void NoteEscapes();
  std::string TakeQuoted();
  std::string TakePlain();
  // Takes the escape character and what it escapes, and appends what they stand for.
  void TakeEscape(std::string& field);
  bool EndsField(char byte) const;
  std::string_view WithoutPadding(std::string_view text) const;

  TextInput& input_;
  const char delimiter_;
  const FileOptions& options_;
  std::string_view rest_;  // Of the current line.
  std::vector<SplitField> fields_;
  int64_t line_ = 0;
  size_t record_bytes_ = 0;
  bool looks_escaped_ = false;
};

}  // namespace colonnade::import
