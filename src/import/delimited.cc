#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "import/field_splitter.h"
#include "import/records.h"
#include "model/text.h"

namespace colonnade::import {
namespace {

// No line holds it, so it makes each one field.
constexpr char kNoDelimiter = '\n';
constexpr int64_t kSampleRecords = 200;

size_t CountValues(const std::vector<std::string>& fields) {
  return std::ranges::count_if(fields, [](const auto& field) { return !Trimmed(field).empty(); });
}

// What is above a header that the user has named need not even be well quoted.
void SkipToHeader(TextInput& input, const FileOptions& options) {
  while (input.line() + 1 < options.header_line.value_or(0) && !input.NextLine().empty()) continue;
}

// Returns how many of the first records the delimiter cuts into equally many fields.
int64_t Agreement(char delimiter, const FileOptions& options) {
  TextInput input(options.path, options.encoding);
  FieldSplitter splitter(input, delimiter, options);
  std::map<size_t, int64_t> records_by_width;
  int64_t most = 0;
  try {
    SkipToHeader(input, options);
    for (int64_t records = 0; records < kSampleRecords && splitter.Next();) {
      const size_t width = splitter.fields().size();
      if (++records == 1 && options.header_line && width == 1) return 0;
      if (width > 1) most = std::max(most, ++records_by_width[width]);
    }
  } catch (const Error& error) {
    // If this delimiter is the best all the same, the reading proper reports it.
    if (error.code() != Code::kBadLoadFile) throw;
  }
  return most;
}

char FindDelimiter(const FileOptions& options) {
  std::multimap<int64_t, char, std::greater<>> ranked;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    ranked.emplace(Agreement(delimiter, options), delimiter);
  }
  const auto& [agreement, best] = *ranked.begin();
  const auto& [next_agreement, next] = *std::next(ranked.begin());
  if (agreement == 0) return kNoDelimiter;
  if (agreement == next_agreement) {
    FailAt(options.header_line.value_or(1),
           fmt::format("the fields may be separated by {} or by {}: say which with --delimiter",
                       Quoted({&best, 1}), Quoted({&next, 1})));
  }
  return best;
}

class Delimited final : public Records {
 public:
  Delimited(const FileOptions& options, const std::function<void(std::string_view)>& on_note)
      : Records(options),
        options_(options),
        delimiter_(options.delimiter ? *options.delimiter : FindDelimiter(options)),
        splitter_(input_, delimiter_, options_) {
    FindHeader(on_note);
    NameColumns();
  }

  bool Next() override {
    if (!splitter_.Next()) return false;
    line_ = splitter_.line();
    std::vector<std::string>& values = splitter_.fields();
    if (values.size() < columns_.size() && !options_.short_rows) {
      FailAt(line_, fmt::format("it has {} of the {} fields of the header on line {}: give "
                                "--short-rows if the last ones are left out when empty, or "
                                "--header-line if that is not the header",
                                values.size(), columns_.size(), header_line_));
    }
    if (RepeatsHeader(values)) FailAt(line_, "it repeats the header: remove it");
    fields_.clear();
    for (size_t column = 0; column < values.size(); ++column) {
      if (values[column].empty()) continue;
      if (column >= columns_.size() || columns_[column].empty()) {
        FailAt(line_, fmt::format("field {}, {}, has no name on line {}: quote a value that holds "
                                  "the delimiter, or give --header-line if that is not the header",
                                  column + 1, Quoted(values[column]), header_line_));
      }
      fields_.push_back({column, std::move(values[column])});
    }
    return true;
  }

 private:
  // Titles, and notes of an export, have one value a line.
  void FindHeader(const std::function<void(std::string_view)>& on_note) {
    SkipToHeader(input_, options_);
    while (splitter_.Next()) {
      header_ = splitter_.fields();
      header_line_ = splitter_.line();
      if (options_.header_line || delimiter_ == kNoDelimiter || CountValues(header_) > 1) return;
      if (header_line_ > kSampleRecords) break;
      if (on_note) on_note(fmt::format("Skipped line {} as a title", header_line_));
    }
    throw Error(Code::kBadLoadFile,
                header_.empty() ? "the file has no header, nor anything else"
                                : "no line names two columns: give the header with --header-line");
  }

  void NameColumns() {
    std::map<std::string, size_t> positions;
    for (const std::string& text : header_) {
      const std::string& name = columns_.emplace_back(NormalName(text));
      if (!name.empty() && !positions.emplace(name, columns_.size()).second) {
        FailAt(header_line_, fmt::format("columns {} and {} are both {}: rename one, or give "
                                         "--header-line if this is not the header",
                                         positions[name], columns_.size(), Quoted(name)));
      }
    }
    if (!options_.header_line && ParseInteger(columns_.front())) {
      FailAt(header_line_, fmt::format("it starts with a number, as data would: put a header above "
                                       "it, or give --header-line {} if it is one",
                                       header_line_));
    }
    // A data frame's index is saved without a name.
    if (columns_.front().empty() && !positions.contains("row")) columns_.front() = "row";
    while (columns_.size() > 1 && columns_.back().empty()) columns_.pop_back();
  }

  bool RepeatsHeader(const std::vector<std::string>& values) const {
    return columns_.size() > 1 && values == header_;
  }

  const FileOptions options_;
  const char delimiter_;
  FieldSplitter splitter_;
  std::vector<std::string> header_;
  int64_t header_line_ = 0;
};

}  // namespace

std::unique_ptr<Records> ReadDelimited(const FileOptions& options,
                                       const std::function<void(std::string_view)>& on_note) {
  return std::make_unique<Delimited>(options, on_note);
}

}  // namespace colonnade::import
