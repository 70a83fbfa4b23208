#include "script/script_reader.h"

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace colonnade::script {
namespace {

using Kind = Step::Kind;

struct Command {
  std::string_view word;
  std::optional<Kind> kind;  // None clears the unfinished statement.
  bool interrupts;           // Alone on a line, it is a command even inside a statement.
};

constexpr Command kCommands[] = {
    {"quit", Kind::kExit, true},   {"\\q", Kind::kExit, true},
    {"exit", Kind::kExit, false},  {"source", Kind::kSource, false},
    {".", Kind::kSource, false},   {"system", Kind::kSystem, false},
    {"\\!", Kind::kSystem, false}, {"pause", Kind::kPause, false},
    {"print", Kind::kPrint, true}, {"\\p", Kind::kPrint, true},
    {"clear", std::nullopt, true}, {"\\c", std::nullopt, true},
    {"help", Kind::kHelp, false},  {"\\h", Kind::kHelp, false},
    {"?", Kind::kHelp, false},
};

std::string_view BeforeCr(std::string_view text) { return text.substr(0, text.find('\r')); }

}  // namespace

std::vector<Step> ScriptReader::Feed(std::string_view line) {
  std::vector<Step> steps;
  if (is_sql_ && line.ends_with('\r')) line.remove_suffix(1);
  if (is_sql_ && is_inside_statement()) unfinished_ += '\n';
  if (is_sql_ && closer_ != '\0') TakeStatement(line, steps);
  while (!Trimmed(line).empty()) {
    line = is_sql_ ? line.substr(Trimmed(line).data() - line.data()) : Trimmed(line);
    if (closer_ == '\0' && (TakeComment(line) || TakeCommand(line, steps))) continue;
    if (is_inside_statement() && !unfinished_.ends_with('\n')) unfinished_ += ' ';
    TakeStatement(line, steps);
  }
  return steps;
}

std::optional<Step> ScriptReader::Finish() {
  // The parser reports a comment that is not closed, which has swallowed all that followed.
  if (is_in_comment_) unfinished_ += "/*";
  std::string statement = std::exchange(*this, ScriptReader(is_sql_)).unfinished_;
  if (statement.empty()) return std::nullopt;
  return Step{Kind::kStatement, std::move(statement)};
}

bool ScriptReader::TakeComment(std::string_view& line) {
  if (is_in_comment_ || (is_sql_ && ConsumePrefix(line, "/*"))) {
    const size_t end = line.find("*/");
    is_in_comment_ = end == std::string_view::npos;
    line.remove_prefix(is_in_comment_ ? line.size() : end + 2);
    return true;
  }
  if (!line.starts_with('#') && !(is_sql_ && line.starts_with("--"))) return false;
  line.remove_prefix(BeforeCr(line).size());
  return true;
}

bool ScriptReader::TakeCommand(std::string_view& line, std::vector<Step>& steps) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t\r;"));
  const auto* const command = std::ranges::find_if(
      kCommands, [word](const Command& known) { return EqualsIgnoringCase(known.word, word); });
  if (command == std::end(kCommands)) return false;

  const std::string_view rest = Trimmed(BeforeCr(line.substr(word.size())));
  const size_t end = command->kind != Kind::kSystem ? std::min(rest.find(';'), rest.size())
                                                    : rest.size() - (rest.ends_with(';') ? 1 : 0);
  const std::string_view argument = Trimmed(rest.substr(0, end));
  if (is_inside_statement() && (!command->interrupts || !argument.empty())) return false;
  line.remove_prefix(rest.data() + end - line.data());
  ConsumePrefix(line, ";");
  if (!command->kind) {
    Clear();
  } else {
    steps.push_back(
        {*command->kind, command->kind == Kind::kPrint ? unfinished_ : std::string(argument)});
  }
  return true;
}

void ScriptReader::TakeStatement(std::string_view& line, std::vector<Step>& steps) {
  for (bool is_escaped = false; !line.empty();) {
    const bool may_be_regexp = line.starts_with('/') &&
                               (Trimmed(unfinished_).ends_with("=~") || unfinished_.ends_with(':'));
    const bool is_comment = line.starts_with('#') || line.starts_with("--") ||
                            (line.starts_with("/*") && !may_be_regexp);
    if (is_sql_ && closer_ == '\0' && is_comment) return;
    const char c = line.front();
    line.remove_prefix(1);
    if (closer_ != '\0') {
      if (c == closer_ && !is_escaped) closer_ = '\0';
      is_escaped = c == '\\' && !is_escaped && (!is_sql_ || closer_ == '/');
    } else if (c == '\r') {
      return;
    } else if (c == ';') {
      if (std::optional<Step> statement = Finish()) steps.push_back(*std::move(statement));
      return;
    } else if (c == '\'' || c == '"' || may_be_regexp) {
      closer_ = c;
    }
    unfinished_ += c;
  }
}

}  // namespace colonnade::script
