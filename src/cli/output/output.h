#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "formats/table/visible_text.h"

namespace colonnade::cli {

using formats::VisibleText;

// Prints a message and a newline on standard error, made visible apart from its own newlines. A
// failure is ignored, since there is nowhere left to report it.
void PrintMessage(std::string_view message);

// Throws kIoError unless all that was ever printed on standard output has been written.
void FlushStandardOutput();

// The shell's standard output.
class Output {
 public:
  // Unless `raw`, what goes to a terminal is made visible, apart from tabs and the ends of lines.
  explicit Output(bool raw);

  // Prints the text, perhaps only into a buffer. Throws kIoError.
  void Print(std::string_view text) const;

  // Whether the user has asked for values exactly as they are stored.
  bool is_raw() const { return is_raw_; }
  // Whether standard output is a terminal.
  bool is_terminal() const { return is_terminal_; }
  // The width of the terminal, or else that in the variable COLUMNS, if there is either.
  std::optional<size_t> width() const;

 private:
  const bool is_raw_;
  const bool is_terminal_;
};

}  // namespace colonnade::cli
