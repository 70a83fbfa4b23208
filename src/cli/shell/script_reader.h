#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::cli {

// A statement, or one of the shell's own commands.
struct Step {
  enum class Kind : uint8_t { kStatement, kExit, kSource, kSystem, kPause, kPrint, kHelp };

  Kind kind = Kind::kStatement;
  // The statement without its ";", the command's argument, or for kPrint what there is to print.
  std::string text = {};

  bool operator==(const Step&) const = default;
};

// Cuts the lines of a script into steps, and drops its comments.
class ScriptReader {
 public:
  // Returns the steps that the line completes. Outside quotes, a CR within it ends a line too.
  std::vector<Step> Feed(std::string_view line);
  // At the end of a script: returns the statement that lacks its ";", if there is one.
  std::optional<Step> Finish();

  const std::string& unfinished() const { return unfinished_; }
  bool is_inside_statement() const { return !unfinished_.empty(); }
  void Clear() { *this = {}; }

 private:
  // These two remove what they take from the line.
  bool TakeCommand(std::string_view& line, std::vector<Step>& steps);
  void TakeStatement(std::string_view& line, std::vector<Step>& steps);

  std::string unfinished_;
  char closer_ = '\0';  // Of the string or regexp that is open.
};

}  // namespace colonnade::cli
