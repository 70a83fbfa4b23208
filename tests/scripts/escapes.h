#pragma once

#include <string>
#include <string_view>
#include <vector>

// How a script spells bytes that cannot stand in it as they are. A backslash is always itself.
//
//   <0x0d>        any byte, in two hexadecimal digits
//   <empty>       a line without anything, since a blank line ends a record
//   <no newline>  at the end of a last line that has none
//   |             a tab, in output and in files; in a statement or a parameter it is itself
namespace colonnade::test {

// Returns the bytes that a line of a statement, or a parameter, stands for.
std::string Unescape(std::string_view text);

// Returns the bytes that a line of output or of a file stands for, without a newline.
std::string DecodeLine(std::string_view line);

// Returns the bytes that lines of output or of a file stand for, with their newlines.
std::string DecodeLines(const std::vector<std::string>& lines);

// Returns lines of which DecodeLines() makes `bytes`. None is blank, ends in a space, or looks like
// the heading of a section.
std::vector<std::string> EncodeLines(std::string_view bytes);

}  // namespace colonnade::test
