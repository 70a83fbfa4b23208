#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/record_options.h"
#include "io/text_reader.h"

namespace colonnade::formats {

// A delimiter that no line holds, and that so makes each line one field.
inline constexpr char kNoDelimiter = '\n';

// A field of CSV, without its quotes and with its escapes undone.
struct SplitField {
  std::string text = {};
  bool is_quoted = false;  // Whether the file has it in quotes.

  // Whether the field holds nothing but padding.
  bool is_blank() const;
  bool operator==(const SplitField&) const = default;
};

// Splits lines as RFC 4180 does, but a quote within a plain field is text (5" pipe), and spaces
// around a field are padding. CSV libraries take the first for an error, or else let a stray quote
// swallow the lines after it.
class FieldSplitter {
 public:
  // The input and the options must outlive the splitter.
  FieldSplitter(io::TextReader& input, char delimiter, const RecordOptions& options)
      : input_(input), delimiter_(delimiter), options_(options) {}

  // Moves to the next record that is not all blank. Returns false if there is none.
  bool Next();
  // The fields of the current record, which the caller may move away.
  std::vector<SplitField>& fields() { return fields_; }
  // The line on which the current record starts.
  int64_t line() const { return line_; }

  // Throws kBadLoadFile for the current record. The message gives `advice`, or names --escape
  // instead if the record looks as if backslashes escape in this file.
  [[noreturn]] void Fail(std::string_view problem, std::string_view advice) const;

 private:
  // Takes the fields of the record that starts in `rest_`.
  void Split();
  // Does so and returns true if the line has neither quotes nor escapes, as most have not.
  bool SplitPlainLine();
  // Reads a further line of the record. Returns false if there is none, or the record is too long.
  bool ReadOn();
  // Sets `looks_escaped_` if the line has a backslash before a quote or the end of a field.
  void NoteEscapes();
  // Takes a field that is in quotes, and may have several lines.
  std::string TakeQuoted();
  // Takes a field that is not in quotes.
  std::string TakePlain();
  // Takes the escape character and what it escapes, and appends what they stand for.
  void TakeEscape(std::string& field);
  // Returns whether a byte is the delimiter or ends a line.
  bool EndsField(char byte) const;
  // Returns the text without leading spaces, unless the space is the delimiter.
  std::string_view WithoutPadding(std::string_view text) const;

  io::TextReader& input_;
  const char delimiter_;
  const RecordOptions& options_;
  std::string_view rest_;  // What has not been taken of the current line.
  std::vector<SplitField> fields_;
  int64_t line_ = 0;
  size_t record_bytes_ = 0;
  bool looks_escaped_ = false;
};

}  // namespace colonnade::formats
