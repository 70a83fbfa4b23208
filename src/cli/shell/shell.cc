#include "cli/shell/shell.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/shell/interrupts.h"
#include "cli/shell/line_source.h"
#include "cli/shell/progress_display.h"
#include "colonnade/hql.h"
#include "exec/task.h"
#include "hypertable/errors.h"
#include "io/data_file.h"
#include "model/text.h"
#include "script/completion.h"
#include "script/script_reader.h"

namespace colonnade::cli {
namespace {

using script::Completions;
using script::ScriptReader;
using script::Step;

constexpr int kMaxSourceDepth = 32;

constexpr std::string_view kCommandHelp = R"(The shell's own commands need no ';'.
  quit, \q, exit [n]   end the shell
  source FILE, . FILE  run the statements of a file
  system CMD, \! CMD   run a command with /bin/sh
  pause n;             sleep for n seconds
  print, \p            show the unfinished statement
  clear, \c            discard it
  help [topic], \h, ?  show help
Ctrl-C ends the running statement.
)";

bool IsTyped(const ShellOptions& options) {
  return !options.is_batch() && !options.silent && !options.no_prompt &&
         isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
}

// Returns the statement around a place, and beneath it a line that points there.
std::string PointAt(std::string_view statement, size_t offset) {
  constexpr size_t kContextBytes = 38;
  size_t start = offset - std::min(offset, kContextBytes);
  while (start < offset && (statement[start] & 0xc0) == 0x80) ++start;  // Inside a character.
  const VisibleText before = VisibleText::Of(statement.substr(start, offset - start));
  return fmt::format("  {}{}\n  {:{}}^\n", before.text,
                     VisibleText::Of(statement.substr(offset), kContextBytes).text, "",
                     before.width);
}

int WholeNumber(const std::string& text, std::string_view command) {
  const int64_t number = ParseInteger(text).value_or(-1);
  if (number >= 0 && number <= INT32_MAX) return static_cast<int>(number);
  throw Error(Code::kSyntaxError,
              fmt::format("{} takes a whole number, not {}", command, Quoted(text)));
}

class Shell {
 public:
  Shell(std::shared_ptr<Database> database, const ShellOptions& options)
      : options_(options),
        format_(options.format.value_or(IsTyped(options) ? Format::kTable : Format::kTsv)),
        output_(options.raw),
        database_(std::move(database)),
        session_(database_,
                 {.standard_input = std::bind_front(&StandardInput::ReadBytes, &standard_input_),
                  .nanosecond_timestamps = options.nanoseconds,
                  .select_rows = format_ != Format::kTsv,
                  .dialect = options.dialect}) {}

  int Run() {
    if (const std::optional<std::string>& path = options_.start_namespace) {
      Try([&] { session_.Use(*path); });
    }
    if (options_.execute) {
      Try([&] { RunScript(*options_.execute); });
    } else if (options_.command_file) {
      Try([&] { RunFile(*options_.command_file); });
    } else {
      RunInput();
    }
    if (!session_.transaction()) return status_;
    if (!options_.silent)
      Report(Error(Code::kInvalidOperation,
                   "the transaction was rolled back, since it did not reach a COMMIT"));
    return kFailureStatus;
  }

 private:
  void RunInput() {
    const bool is_quiet = options_.is_batch() || options_.silent;
    const bool prompts = !is_quiet && !options_.no_prompt;
    if (!is_quiet) {
      Print(fmt::format("Colonnade {}. End a statement with ';'. Try 'help', or 'quit'.\n",
                        Version()));
    }
    std::optional<InterruptHandler> keep_session;
    if (!options_.is_batch()) keep_session.emplace([](int) {}, /*restarts=*/true);
    ScriptReader reader(/*is_sql=*/!is_hypertable());
    const auto complete = [&](std::string_view before, std::string_view after) {
      return Completions(*database_, session_.current_namespace(),
                         fmt::format("{} {}", reader.unfinished(), before), after);
    };
    const std::unique_ptr<LineSource> editor =
        IsTyped(options_) ? NewLineEditor(is_hypertable() ? "hypertable" : "colonnade", complete)
                          : nullptr;
    LineSource& input = editor ? *editor : standard_input_;

    const char* const first_prompt = is_hypertable() ? "hypertable> " : "colonnade> ";
    const char* const next_prompt = is_hypertable() ? "         -> " : "        -> ";
    for (bool is_first = true; !has_ended_; is_first = false) {
      const char* const prompt = reader.is_inside_statement() ? next_prompt : first_prompt;
      const std::optional<LineSource::Line> line = input.Read(prompts ? prompt : "");
      if (!line) return FinishInput(reader);
      std::string_view text = line->text;
      if (is_first) ConsumePrefix(text, kByteOrderMark);
      if (options_.test_mode && !Trimmed(text).starts_with("quit"))
        Print(fmt::format("{}\n", Trimmed(text)));
      if (line->abandoned || !Try([&] { RunSteps(reader.Feed(text)); })) reader.Clear();
    }
  }

  void FinishInput(ScriptReader& reader) {
    const std::optional<Step> last = reader.Finish();
    if (!last) return;
    Try([&] {
      if (!options_.is_batch()) {
        throw Error(Code::kHqlParseError, "the last statement lacks its ';'");
      }
      RunStep(*last);
    });
  }

  // A script counts as one line: an error ends it.
  void RunScript(std::string_view script) {
    ConsumePrefix(script, kByteOrderMark);
    ScriptReader reader(/*is_sql=*/!is_hypertable());
    for (size_t start = 0; start < script.size() && !has_ended_;) {
      const size_t end = std::min(script.find('\n', start), script.size());
      RunSteps(reader.Feed(script.substr(start, end - start)));
      start = end + 1;
    }
    if (const std::optional<Step> last = reader.Finish()) RunSteps({*last});
  }

  void RunFile(std::string_view name) {
    if (name.size() > 1 && (name.front() == '"' || name.front() == '\'') &&
        name.back() == name.front()) {
      name = name.substr(1, name.size() - 2);
    }
    if (source_depth_ == kMaxSourceDepth) {
      throw Error(Code::kLimitExceeded, fmt::format("{} sources itself", Quoted(name)));
    }
    const std::string script =
        io::InputFile(io::ResolveFile(name, FileAccess::Unrestricted())).ReadAll(SIZE_MAX);
    ++source_depth_;
    RunScript(script);
    --source_depth_;
  }

  void RunSteps(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (!has_ended_) RunStep(step);
    }
  }

  void RunStep(const Step& step) {
    switch (step.kind) {
      case Step::Kind::kStatement:
        return RunStatement(step.text);
      case Step::Kind::kExit:
        if (!step.text.empty()) status_ = WholeNumber(step.text, "exit");
        has_ended_ = true;
        return;
      case Step::Kind::kSource:
        return RunFile(step.text);
      case Step::Kind::kSystem:
        return RunSystem(step.text);
      case Step::Kind::kPause:
        return Pause(std::chrono::seconds(WholeNumber(step.text, "pause")));
      case Step::Kind::kPrint:
        return Print(step.text + "\n");
      case Step::Kind::kHelp:
        if (!EqualsIgnoringCase(step.text, "shell")) RunStatement("HELP " + step.text);
        if (EqualsIgnoringCase(step.text, "shell") || step.text.empty()) Print(kCommandHelp);
        return;
    }
  }

  void RunSystem(const std::string& command) {
    std::fflush(stdout);
    // NOLINTNEXTLINE(bugprone-command-processor): the user has typed it for that.
    const int outcome = std::system(command.c_str());
    if (outcome == 0) return;
    throw Error(Code::kExternal,
                fmt::format("{} ended with status {}", Quoted(command),
                            WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome)));
  }

  void Pause(std::chrono::seconds time) {
    std::fflush(stdout);
    interrupts_.During([time](const std::stop_token& stop) {
      SleepFor(time, stop);
      ThrowIfStopped(stop);
    });
  }

  void RunStatement(const std::string& statement) {
    statement_ = statement;
    interrupts_.During([&](const std::stop_token& stop) {
      ProgressDisplay display(options_.shows_progress());
      hql::Result result = session_.Execute(
          statement,
          {.stop = stop,
           .on_progress = [&](const hql::Progress& progress) { display.Update(progress); },
           .on_warning =
               [&](std::string_view line) { display.Note(fmt::format("warning: {}", line)); },
           .on_refusal = std::bind_front(&Shell::ReportRefusal, this)});
      PrintResult(result, display);
      status_ = result.exit_status;
    });
    FlushStandardOutput();
  }

  // Whether a result that has lines is printed as its rows instead. A frame around one column of
  // text, such as a plan, would only cut its lines short.
  bool ShowsAsRows(const hql::Result& result) const {
    return result.rows && !is_hypertable() && format_ != Format::kTsv &&
           (format_ != Format::kTable || result.rows->columns.size() > 1);
  }

  void PrintResult(hql::Result& result, ProgressDisplay& display) const {
    const bool prints_lines = result.lines && !ShowsAsRows(result);
    if (!prints_lines && (result.rows || result.cells)) {
      const Printed printed = PrintRows(result, format_, output_, [&display] { display.Hide(); });
      FlushStandardOutput();
      if (!printed.note.empty() && options_.shows_progress()) display.Note(printed.note);
      if (options_.profile) display.Note("Read " + display.Summary(printed.read));
    }
    display.Hide();
    if (prints_lines) {
      for (const std::string& line : *result.lines) Print(line + "\n");
    }
    if (!result.warning.empty()) display.Note("warning: " + result.warning);
    if (!options_.shows_progress()) return;
    if (result.written) display.Note("Wrote " + display.Summary(*result.written));
    if (const auto& count = result.changed_rows)
      display.Note(fmt::format("Changed {} row{}", *count, count == 1 ? "" : "s"));
    if (!result.summary) return;
    if (const auto& token = result.summary->previous_page) {
      display.Note(fmt::format("Previous page: BEFORE '{}'", *token));
    }
    if (const auto& token = result.summary->next_page) {
      display.Note(fmt::format("Next page: AFTER '{}'", *token));
    }
  }

  void Print(std::string_view text) const { output_.Print(text); }

  // Unless the shell has ended, runs `work` and reports its failure. Returns false after one. A
  // failure of standard output ends the program, since every later result would be lost too.
  template <class Work>
  bool Try(Work work) {
    try {
      if (!has_ended_) work();
      return true;
    } catch (const Error& error) {
      if (std::ferror(stdout) != 0) throw;
      if (!options_.silent) Report(error);
    }
    source_depth_ = 0;
    status_ = kFailureStatus;
    has_ended_ = options_.is_batch() && !options_.test_mode;
    return false;
  }

  bool is_hypertable() const { return options_.dialect == hql::Dialect::kHypertable; }

  void Report(const Error& error) const {
    // Hypertable's scripts expect errors among the results, apart from a bad namespace.
    if (is_hypertable() && format_ == Format::kTsv && !options_.verbose &&
        error.code() != Code::kBadNamespace) {
      return Print(hypertable::ShellLineOf(error) + "\n");
    }
    std::fflush(stdout);
    const std::string message = is_hypertable() ? hypertable::MessageOf(error) : error.what();
    fmt::print(stderr, "ERROR: {} (code {})\n", VisibleText::Of(message).text,
               static_cast<int>(error.code()));
    if (const auto* const syntax = dynamic_cast<const hql::SyntaxError*>(&error)) {
      fmt::print(stderr, "{}", PointAt(statement_, syntax->offset()));
    }
  }

  void ReportRefusal(const CellView& cell, Code code) const {
    if (options_.silent) return;
    Print(fmt::format("Failed: ({},{}{}{},{}) - {}\n", cell.row, cell.family,
                      cell.qualifier.empty() ? "" : ":", cell.qualifier, cell.timestamp,
                      is_hypertable() ? hypertable::TextOf(code) : CodeText(code)));
  }

  const ShellOptions& options_;
  const Format format_;
  const Output output_;
  const std::shared_ptr<Database> database_;
  StandardInput standard_input_;
  hql::Session session_;
  Interrupts interrupts_;
  std::string statement_;  // The last one.
  int source_depth_ = 0;
  int status_ = 0;
  bool has_ended_ = false;
};

}  // namespace

int RunShell(std::shared_ptr<Database> database, const ShellOptions& options) {
  return Shell(std::move(database), options).Run();
}

}  // namespace colonnade::cli
