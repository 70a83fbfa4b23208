#include "scripts/script.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "colonnade/error.h"
#include "scripts/escapes.h"

namespace colonnade::test {
namespace {

using Kind = ScriptRecord::Kind;

constexpr std::pair<std::string_view, Kind> kDirectives[] = {
    {".set", Kind::kSet},     {".zone", Kind::kZone}, {".clock", Kind::kClock},
    {".write", Kind::kWrite}, {".show", Kind::kShow}, {".include", Kind::kInclude}};

constexpr std::pair<std::string_view, Section> kHeadings[] = {{"----", Section::kOutput},
                                                              {"---- contains", Section::kContains},
                                                              {"---- lacks", Section::kLacks},
                                                              {"---- warning", Section::kWarning},
                                                              {"---- error", Section::kError}};

bool IsBlank(std::string_view text) { return text.find_first_not_of(" \t") == std::string::npos; }

bool HasNoWords(std::string_view line) { return IsBlank(DecodeLine(line)); }

class Parser {
 public:
  explicit Parser(const Lines& lines) : lines_(lines) {}

  std::vector<ScriptRecord> Parse() {
    std::vector<ScriptRecord> records;
    while (next_ < lines_.size()) {
      if (AtRecordEnd() || lines_[next_].starts_with('#')) {
        ++next_;
      } else {
        records.push_back(ReadRecord());
      }
    }
    if (std::ranges::count(records, Kind::kStatement, &ScriptRecord::kind) == 0) {
      throw BadScript(1, "the script has no statement");
    }
    return records;
  }

 private:
  bool AtRecordEnd() const { return next_ == lines_.size() || IsBlank(lines_[next_]); }
  bool AtHeading() const { return !AtRecordEnd() && lines_[next_].starts_with("----"); }
  bool AtText() const { return !AtRecordEnd() && !AtHeading(); }
  bool AtDirective() const { return AtText() && lines_[next_].starts_with('.'); }

  // Refuses the line that was read last.
  [[noreturn]] void Refuse(const std::string& problem) const { throw BadScript(next_, problem); }

  ScriptRecord ReadRecord() {
    if (AtHeading()) throw BadScript(next_ + 1, "no statement or .show comes before this heading");
    ScriptRecord record;
    constexpr std::string_view kBind = ".bind ";
    while (AtText() && lines_[next_].starts_with(kBind)) {
      ReadParameters(std::string_view(lines_[next_++]).substr(kBind.size()), record.parameters);
      if (!AtText() || (AtDirective() && !lines_[next_].starts_with(kBind))) {
        Refuse("a statement must follow .bind");
      }
    }
    record.line = next_ + 1;
    if (AtDirective()) {
      ReadDirective(record);
    } else {
      record.body = ReadStatement();
    }
    record.sections_begin = next_;
    if (record.kind == Kind::kStatement || record.kind == Kind::kShow) {
      while (AtHeading()) ReadSection(record.expected);
    }
    record.sections_end = next_;
    return record;
  }

  void ReadParameters(std::string_view text, std::vector<Literal>& parameters) const {
    while (!IsBlank(text)) {
      text.remove_prefix(text.find_first_not_of(" \t"));
      if (text.starts_with('\'')) {
        const size_t end = text.find('\'', 1);
        if (end == std::string_view::npos) Refuse("a parameter lacks its closing quote");
        parameters.emplace_back(Unescape(text.substr(1, end - 1)));
        text.remove_prefix(end + 1);
      } else {
        const std::string word(text.substr(0, text.find(' ')));
        try {
          parameters.push_back(Literal::Number(word));
        } catch (const Error&) {
          Refuse("the parameter " + word + " is neither a number nor text in single quotes");
        }
        text.remove_prefix(word.size());
      }
    }
  }

  void ReadDirective(ScriptRecord& record) {
    const std::string& line = lines_[next_++];
    const std::string name = line.substr(0, line.find(' '));
    const auto* const known =
        std::ranges::find(kDirectives, name, &std::pair<std::string_view, Kind>::first);
    if (known == std::end(kDirectives)) Refuse("unknown directive " + name);
    if (IsBlank(line.substr(name.size()))) Refuse(name + " needs an argument");
    record.kind = known->second;
    record.argument = line.substr(name.size() + 1);
    if (record.kind == Kind::kWrite) record.body = DecodeLines(ReadText());
  }

  // A statement ends with its record, at a heading, or with a line that ends in a semicolon.
  std::string ReadStatement() {
    std::string statement = Unescape(lines_[next_++]);
    while (AtText() && !lines_[next_ - 1].ends_with(';')) {
      statement += "\n" + Unescape(lines_[next_++]);
    }
    return statement;
  }

  Lines ReadText() {
    Lines text;
    while (AtText()) text.push_back(lines_[next_++]);
    return text;
  }

  void ReadSection(Sections& sections) {
    const std::string& heading = lines_[next_++];
    const auto* const known =
        std::ranges::find(kHeadings, heading, &std::pair<std::string_view, Section>::first);
    if (known == std::end(kHeadings)) Refuse("unknown heading " + heading);
    const Section section = known->second;
    if (sections.contains(section)) Refuse("the record has " + heading + " twice");
    const Lines& text = sections[section] = ReadText();
    if (section == Section::kOutput) return;
    // Every text contains no words, so such an expectation would check nothing.
    if (text.empty() || std::ranges::any_of(text, HasNoWords)) Refuse(heading + " needs words");
    const size_t colon = text.front().find(": ");
    if (section == Section::kError &&
        (colon == std::string::npos || HasNoWords(text.front().substr(colon + 2)))) {
      Refuse("an error needs its name, a colon, and words of its cause");
    }
  }

  const Lines& lines_;
  size_t next_ = 0;
};

}  // namespace

std::vector<ScriptRecord> ParseScript(const Lines& lines) { return Parser(lines).Parse(); }

Lines FormatSections(const Sections& sections) {
  Lines lines;
  for (const auto& [heading, section] : kHeadings) {
    const auto text = sections.find(section);
    if (text == sections.end()) continue;
    lines.emplace_back(heading);
    lines.insert(lines.end(), text->second.begin(), text->second.end());
  }
  return lines;
}

}  // namespace colonnade::test
