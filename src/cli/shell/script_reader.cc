#include "cli/shell/script_reader.h"

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace colonnade::cli {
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
  while (!(line = Trimmed(line)).empty()) {
    if (closer_ == '\0' && line.starts_with('#')) {
      line.remove_prefix(BeforeCr(line).size());
    } else if (closer_ != '\0' || !TakeCommand(line, steps)) {
      TakeStatement(line, steps);
    }
  }
  return steps;
}

std::optional<Step> ScriptReader::Finish() {
  std::string statement = std::exchange(*this, {}).unfinished_;
  if (statement.empty()) return std::nullopt;
  return Step{Kind::kStatement, std::move(statement)};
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
  if (is_inside_statement()) unfinished_ += ' ';
  for (bool is_escaped = false; !line.empty();) {
    const char c = line.front();
    line.remove_prefix(1);
    if (closer_ != '\0') {
      if (c == closer_ && !is_escaped) closer_ = '\0';
      is_escaped = c == '\\' && !is_escaped;
    } else if (c == '\r') {
      return;
    } else if (c == ';') {
      if (std::optional<Step> statement = Finish()) steps.push_back(*std::move(statement));
      return;
    } else if (c == '\'' || c == '"' ||
               (c == '/' && (Trimmed(unfinished_).ends_with("=~") || unfinished_.ends_with(':')))) {
      closer_ = c;
    }
    unfinished_ += c;
  }
}

}  // namespace colonnade::cli
