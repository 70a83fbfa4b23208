#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade::cli {

// Text that a terminal shows and does not act on: a control character, a change of writing
// direction or a byte that is no UTF-8 is spelled as an escape, such as \n or \x1b.
struct VisibleText {
  std::string text = {};
  size_t width = 0;  // In the terminal's columns.

  // What is wider than `max_width` is cut, and ends in "…". The bytes of `kept` stay as they are.
  static VisibleText Of(std::string_view bytes, size_t max_width = SIZE_MAX,
                        std::string_view kept = {});
};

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

  // Throws kIoError.
  void Print(std::string_view text) const;

  bool is_raw() const { return is_raw_; }
  bool is_terminal() const { return is_terminal_; }
  // Of the terminal, or else the variable COLUMNS.
  std::optional<size_t> width() const;

 private:
  const bool is_raw_;
  const bool is_terminal_;
};

}  // namespace colonnade::cli
