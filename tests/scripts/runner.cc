#include "scripts/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "colonnade/hql.h"
#include "scripts/escapes.h"
#include "scripts/script.h"
#include "support/printed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;
using Kind = ScriptRecord::Kind;

// What a statement, or .show, has given.
struct Outcome {
  std::string output = {};
  std::string warning = {};
  std::optional<Error> error = {};
};

Lines SplitLines(const std::string& text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string JoinLines(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

bool Contains(std::string_view text, std::string_view words) {
  return text.find(DecodeLine(words)) != std::string_view::npos;
}

bool ContainsAll(std::string_view text, const Lines& lines) {
  return std::ranges::all_of(lines, [text](const auto& words) { return Contains(text, words); });
}

// The first line is "name: words", and any others are more words.
bool Matches(const Error& error, Lines expected) {
  const std::string name = std::string(CodeText(error.code())) + ": ";
  if (!expected.front().starts_with(name)) return false;
  expected.front().erase(0, name.size());
  return ContainsAll(error.detail(), expected);
}

bool IsMet(Section section, const Lines& lines, const Outcome& outcome) {
  switch (section) {
    case Section::kOutput:
      return outcome.output == DecodeLines(lines);
    case Section::kContains:
      return ContainsAll(outcome.output, lines);
    case Section::kLacks:
      return std::ranges::none_of(
          lines, [&](const std::string& words) { return Contains(outcome.output, words); });
    case Section::kWarning:
      return ContainsAll(outcome.warning, lines);
    case Section::kError:
      return outcome.error && Matches(*outcome.error, lines);
  }
  return false;
}

// Returns sections that the outcome meets in full: those of `expected` that it meets, and new ones
// for whatever they leave unexplained. So the record has passed if they equal `expected`.
Sections Corrected(const Sections& expected, const Outcome& outcome) {
  Sections sections = expected;
  std::erase_if(sections, [&](const auto& one) { return !IsMet(one.first, one.second, outcome); });
  const bool is_checked_in_part =
      sections.contains(Section::kContains) || sections.contains(Section::kLacks);
  const bool has_lost_a_section = sections.size() != expected.size();
  if (!outcome.output.empty() && (!is_checked_in_part || has_lost_a_section)) {
    sections.try_emplace(Section::kOutput, EncodeLines(outcome.output));
  }
  if (!outcome.warning.empty()) {
    sections.try_emplace(Section::kWarning, EncodeLines(outcome.warning + "\n"));
  }
  if (outcome.error) {
    sections.try_emplace(Section::kError, EncodeLines(std::string(outcome.error->what()) + "\n"));
  }
  return sections;
}

std::string Describe(const Sections& sections) {
  return sections.empty() ? "no output and no error\n" : JoinLines(FormatSections(sections));
}

// An unknown zone would silently be UTC.
void SetZone(const std::string& zone) {
  if (zone != "UTC" && !fs::is_regular_file("/usr/share/zoneinfo/" + zone)) {
    throw std::runtime_error("unknown time zone " + zone);
  }
  setenv("TZ", zone.c_str(), 1);
  tzset();
}

// `text` is a step, such as "+61 s" or "-2 d", or a time in UTC, such as "2024-02-29 12:00:00".
void MoveClock(ManualClock& clock, const std::string& text) {
  using std::chrono::nanoseconds;
  using std::chrono::seconds;
  if (text.starts_with('+') || text.starts_with('-')) {
    const std::map<std::string, int64_t> units = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    std::istringstream in(text);
    int64_t count = 0;
    std::string unit;
    if (in >> count >> unit && in.eof() && units.contains(unit)) {
      clock.Advance(seconds(count * units.at(unit)));
      return;
    }
  } else {
    std::tm time = {};
    const char* const end = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &time);
    if (end != nullptr && *end == '\0') {
      clock.Advance(seconds(timegm(&time)) - nanoseconds(clock.now()));
      return;
    }
  }
  throw std::runtime_error(".clock takes a step such as +61s, or a time as YYYY-MM-DD hh:mm:ss");
}

void SetOption(hql::SessionOptions& options, const std::string& setting) {
  if (setting == "dialect sql") {
    options.dialect = hql::Dialect::kSql;
  } else if (setting == "dialect hypertable") {
    options.dialect = hql::Dialect::kHypertable;
  } else if (setting == "select_rows true" || setting == "select_rows false") {
    options.select_rows = setting.ends_with("true");
  } else {
    throw std::runtime_error("unknown setting " + setting);
  }
}

class Runner {
 public:
  Runner(const Location& location, OnMismatch on_mismatch)
      : on_mismatch_(on_mismatch), database_(location) {}

  std::vector<ScriptFailure> Run(const std::string& path) && {
    SetZone("UTC");
    RunFile(path);
    return std::move(failures_);
  }

 private:
  // Goes on after a mismatch, but not after a malformed line or a directive that fails.
  void RunFile(const std::string& path) {
    size_t line = 1;
    try {
      const Lines lines = SplitLines(ReadFile(path));
      Lines rewritten = lines;
      for (const ScriptRecord& record : ParseScript(lines)) {
        line = record.line;
        const Sections actual = Corrected(record.expected, RunRecord(record, path));
        if (actual == record.expected) continue;
        failures_.push_back({path, line,
                             fmt::format("{}\nExpected:\n{}Actual:\n{}", lines[line - 1],
                                         Describe(record.expected), Describe(actual))});
        // Only earlier lines have been replaced, so this record is as far from the end as it was.
        const auto first =
            rewritten.end() - static_cast<ptrdiff_t>(lines.size() - record.sections_begin);
        const auto last =
            rewritten.end() - static_cast<ptrdiff_t>(lines.size() - record.sections_end);
        Lines replacement = FormatSections(actual);
        // A statement that ends in a semicolon may have the next one right below it.
        if (last != rewritten.end() && !last->empty()) replacement.emplace_back();
        rewritten.insert(rewritten.erase(first, last), replacement.begin(), replacement.end());
      }
      if (on_mismatch_ == OnMismatch::kReportAndRewrite && rewritten != lines) {
        WriteFile(path, JoinLines(rewritten));
      }
    } catch (const BadScript& bad) {
      failures_.push_back({path, bad.line, bad.what()});
    } catch (const std::exception& error) {
      failures_.push_back({path, line, error.what()});
    }
  }

  Outcome RunRecord(const ScriptRecord& record, const fs::path& script) {
    switch (record.kind) {
      case Kind::kStatement:
        return Execute(record);
      case Kind::kShow:
        return {.output = ReadFile(Existing(files_ / record.argument))};
      case Kind::kWrite:
        WriteFile(files_ / record.argument, record.body);
        break;
      case Kind::kSet:
        SetOption(options_, record.argument);
        options_.current_namespace = session_.current_namespace();
        session_ = hql::Session(database_.get(), options_);
        break;
      case Kind::kZone:
        SetZone(record.argument);
        break;
      case Kind::kClock:
        MoveClock(database_.clock(), record.argument);
        break;
      case Kind::kInclude:
        Include(Existing(script.parent_path() / record.argument));
        break;
    }
    return {};
  }

  Outcome Execute(const ScriptRecord& record) {
    Outcome outcome;
    try {
      hql::Result result = session_.Execute(record.body, {.parameters = record.parameters});
      outcome.warning = result.warning;
      AppendPrinted(result, outcome.output);
    } catch (const Error& error) {
      outcome.error = error;
    }
    return outcome;
  }

  void Include(const std::string& path) {
    if (is_including_) throw std::runtime_error("an included file cannot include another");
    is_including_ = true;
    RunFile(path);
    is_including_ = false;
  }

  static std::string Existing(const std::string& path) {
    if (!fs::exists(path)) throw std::runtime_error("there is no file " + path);
    return path;
  }

  const OnMismatch on_mismatch_;
  const TempDirectory files_;
  TestDatabase database_;
  hql::SessionOptions options_{.files = FileAccess::Beneath(files_.path())};
  hql::Session session_{database_.get(), options_};
  bool is_including_ = false;
  std::vector<ScriptFailure> failures_;
};

}  // namespace

std::vector<ScriptFailure> RunScript(const std::string& path, const Location& location,
                                     OnMismatch on_mismatch) {
  return Runner(location, on_mismatch).Run(path);
}

}  // namespace colonnade::test
