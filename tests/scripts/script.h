#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "colonnade/condition.h"

// Reads the text of a test script. CONTRIBUTING.md has the format.
namespace colonnade::test {

using Lines = std::vector<std::string>;

// A kind of expectation. Each has a heading that starts with "----".
enum class Section : uint8_t { kOutput, kContains, kLacks, kWarning, kError };

// The lines under each heading of a record, as they are spelled in the script.
using Sections = std::map<Section, Lines>;

// A statement or a directive, with what is expected of it.
struct ScriptRecord {
  enum class Kind : uint8_t { kStatement, kSet, kZone, kClock, kWrite, kShow, kInclude };

  Kind kind = Kind::kStatement;
  size_t line = 0;            // Where it starts, counting from 1.
  std::string argument = {};  // What follows the name of a directive.
  std::string body = {};      // The bytes of a statement, or of the file that is written.
  std::vector<Literal> parameters = {};
  Sections expected = {};
  // The positions among the script's lines of its first heading, and of the line after the record.
  size_t sections_begin = 0;
  size_t sections_end = 0;
};

// A script is malformed at this line, which counts from 1.
struct BadScript : std::runtime_error {
  BadScript(size_t at, const std::string& problem) : std::runtime_error(problem), line(at) {}

  size_t line;
};

// Returns the records of a script, of which one at least is a statement. Throws BadScript.
std::vector<ScriptRecord> ParseScript(const Lines& lines);

// Returns the sections as a script spells them, each under its heading.
Lines FormatSections(const Sections& sections);

}  // namespace colonnade::test
