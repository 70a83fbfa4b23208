#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::script {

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
  // In SQL a statement keeps its lines as they were typed, and may have comments that start with
  // "--" or "/*". Otherwise its lines are trimmed and joined by spaces, within strings too, as
  // Hypertable does.
  explicit ScriptReader(bool is_sql) : is_sql_(is_sql) {}

  // Returns the steps that the line completes. Outside quotes, a CR within it ends a line too.
  std::vector<Step> Feed(std::string_view line);
  // At the end of a script: returns the statement that lacks its ";", if there is one.
  std::optional<Step> Finish();

  const std::string& unfinished() const { return unfinished_; }
  bool is_inside_statement() const { return !unfinished_.empty(); }
  void Clear() { *this = ScriptReader(is_sql_); }

 private:
  // Removes a comment from the start of the line, or as much of one as the line has. Returns
  // whether there was one.
  bool TakeComment(std::string_view& line);
  // Removes one of the shell's commands from the start of the line, and returns whether there was
  // one.
  bool TakeCommand(std::string_view& line, std::vector<Step>& steps);
  // Removes the line's part of a statement, up to its end or to a comment.
  void TakeStatement(std::string_view& line, std::vector<Step>& steps);

  bool is_sql_;
  std::string unfinished_;
  char closer_ = '\0';  // Of the string or regexp that is open.
  bool is_in_comment_ = false;
};

}  // namespace colonnade::script
