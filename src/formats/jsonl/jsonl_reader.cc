#include "formats/jsonl/jsonl_reader.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "io/failure.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

using Json = nlohmann::json;

constexpr int kMaxDepth = 200;

// Takes an object apart. A document would hold numbers as doubles, and so lose 1e3 and 0.10.
class Members final : public nlohmann::json_sax<Json> {
 public:
  struct Member {
    std::string name;
    // A null has none, and that of an array or an object is its JSON.
    std::optional<std::string> value = {};
    bool is_string = false;
  };

  std::vector<Member> found;
  // What is wrong with the line, if the parsing fails.
  std::string problem = "each line must be a whole object";

  bool null() override { return depth_ == 1 || Add("null"); }
  bool boolean(bool value) override { return Add(value ? "true" : "false"); }
  // Only "-0" is a signed zero.
  bool number_integer(int64_t value) override {
    return Add(value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(uint64_t value) override { return Add(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return Add(text); }
  bool string(std::string& value) override {
    if (depth_ != 1) return Add(Json(value).dump());
    found.back().is_string = true;
    return Add(value);
  }
  bool binary(Json::binary_t& /*value*/) override { return false; }

  bool start_object(size_t /*size*/) override { return (depth_ == 0 || Add("{")) && Open(); }
  bool end_object() override { return Close('}'); }
  bool start_array(size_t /*size*/) override { return Add("[") && Open(); }
  bool end_array() override { return Close(']'); }

  bool key(std::string& name) override {
    if (depth_ == 1) {
      found.push_back({name});
    } else {
      Add(Json(name).dump() + ":");
    }
    needs_comma_ = false;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    const size_t cause = message.find(" - ");
    problem = fmt::format("bad JSON at byte {} ({}): each line must be a whole object", position,
                          Quoted(message.substr(cause == std::string_view::npos ? 0 : cause + 3)));
    return false;
  }

 private:
  bool Add(std::string_view text) {
    if (depth_ == 0) return false;
    std::optional<std::string>& value = found.back().value;
    if (!value) value.emplace();
    if (std::exchange(needs_comma_, true)) *value += ',';
    *value += text;
    return true;
  }

  bool Open() {
    needs_comma_ = false;
    if (++depth_ > kMaxDepth) problem = fmt::format("it nests over {} deep", kMaxDepth);
    return depth_ <= kMaxDepth;
  }

  bool Close(char bracket) {
    if (--depth_ != 0) *found.back().value += bracket;
    needs_comma_ = true;
    return true;
  }

  int depth_ = 0;
  bool needs_comma_ = false;
};

class JsonLinesReader final : public TextRecordReader {
 public:
  explicit JsonLinesReader(const RecordOptions& options) : TextRecordReader(options) {}

  bool Next() override {
    for (fields_.clear(); fields_.empty();) {
      const std::string_view text = input_.NextLine();
      if (text.empty()) return false;
      line_ = input_.line();
      if (!Trimmed(text).empty()) Parse(text);
    }
    return true;
  }

 private:
  void Parse(std::string_view text) {
    Members members;
    // The parser would take a NUL for the end of the line.
    if (text.find('\0') != std::string_view::npos)
      io::FailAtLine(line_, "bad JSON: it holds a NUL");
    if (!Json::sax_parse(text, &members)) io::FailAtLine(line_, members.problem);
    for (auto& [name, value, is_string] : members.found) {
      const size_t column = ColumnNamed(name);
      if (std::exchange(last_lines_[column], line_) == line_) {
        io::FailAtLine(line_,
                       fmt::format("two members are {}: rename one", Quoted(columns_[column])));
      }
      if (value) fields_.push_back({column, *std::move(value), is_string});
    }
  }

  size_t ColumnNamed(const std::string& spelling) {
    if (const auto known = by_spelling_.find(spelling); known != by_spelling_.end()) {
      return known->second;
    }
    if (by_spelling_.size() == kMaxFields) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("by line {} the members have over {} names", line_, kMaxFields));
    }
    if (columns_.empty()) NoteFirstColumn(spelling);
    const auto [named, is_new] = by_name_.try_emplace(NameOf(spelling), columns_.size());
    if (named->first.empty()) io::FailAtLine(line_, "a member has no name");
    if (is_new) {
      columns_.push_back(named->first);
      last_lines_.push_back(0);
    }
    return by_spelling_[spelling] = named->second;
  }

  std::unordered_map<std::string, size_t> by_spelling_;
  std::unordered_map<std::string, size_t> by_name_;
  std::vector<int64_t> last_lines_;  // The last line that had each column.
};

}  // namespace

bool LooksLikeJsonLines(const RecordOptions& options) {
  io::TextReader input(options.path, options.encoding);
  // Looking past the first line makes a remark above the objects an error. Otherwise they would be
  // read as lines of text.
  constexpr int64_t kLinesToLookAt = 10;
  while (input.line() < kLinesToLookAt) {
    std::string_view line = input.NextLine();
    if (line.empty()) break;
    line = Trimmed(line);
    if (line.starts_with("[{")) line.remove_prefix(1);
    if (ConsumePrefix(line, "{") && (line.empty() || Trimmed(line).starts_with('"'))) return true;
    // The lines after a quote may be those of one field of CSV.
    if (line.find('"') != std::string_view::npos) break;
  }
  return false;
}

std::unique_ptr<RecordReader> NewJsonLinesReader(const RecordOptions& options) {
  return std::make_unique<JsonLinesReader>(options);
}

}  // namespace colonnade::formats
