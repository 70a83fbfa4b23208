#include "formats/csv/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "formats/csv/field_splitter.h"
#include "formats/record_reader.h"
#include "io/failure.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

constexpr size_t kSampleRecords = 200;
// The start of a field tells what kind it is.
constexpr size_t kSampleFieldBytes = 64;
// Once it has this many fields, a sample ends early.
constexpr size_t kSampleFields = 3 * kMaxFields;

// A record of a sample, whose fields are cut to kSampleFieldBytes.
struct Record {
  int64_t line = 0;
  std::vector<SplitField> fields = {};

  size_t width() const { return fields.size(); }
  // Whether it has no value after its first field, as a title has not.
  bool is_single() const {
    return std::all_of(fields.begin() + 1, fields.end(), std::mem_fn(&SplitField::is_blank));
  }
};

// The first records of a file, as one delimiter cuts them.
struct Sample {
  char delimiter = kNoDelimiter;
  std::vector<Record> records = {};
  bool has_failed = false;  // The record after these is malformed.

  // Returns the place of the first record with a value after its first field, or the size.
  size_t FirstWide() const {
    return std::ranges::find_if_not(records, &Record::is_single) - records.begin();
  }
};

Sample TakeSample(char delimiter, const RecordOptions& options) {
  io::TextReader input(options.path, options.encoding);
  FieldSplitter splitter(input, delimiter, options);
  Sample sample{delimiter};
  try {
    input.SkipTo(options.header_line.value_or(1));
    for (size_t fields = 0;
         sample.records.size() < kSampleRecords && fields < kSampleFields && splitter.Next();) {
      Record& record = sample.records.emplace_back(Record{splitter.line()});
      for (const auto& [text, is_quoted] : splitter.fields()) {
        record.fields.push_back({text.substr(0, kSampleFieldBytes), is_quoted});
      }
      fields += record.width();
    }
  } catch (const Error& error) {
    // If this delimiter is the best all the same, the reading proper reports it.
    if (error.code() != Code::kBadLoadFile) throw;
    sample.has_failed = true;
  }
  return sample;
}

// Whether a text is like a number, a date or a time.
bool IsNumeric(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.substr(0, 1).find_first_of("0123456789") == 0 &&
         text.find_first_not_of("0123456789+-.,:/ eETZ") == std::string_view::npos;
}

bool IsYear(std::string_view text) {
  const int64_t year = ParseInteger(text).value_or(0);
  return year >= 1900 && year <= 2100;
}

bool NamesKey(const SplitField& field) {
  const std::string name = NormalName(field.text);
  return name == "id" || name == "row";
}

// Whether the lines are those of one column, of whose values a few scattered ones hold the
// delimiter.
bool IsOneColumn(const Sample& sample) {
  const auto is_cut = [](const Record& record) { return record.width() > 1; };
  const auto both_are_cut = [&](const Record& a, const Record& b) {
    return is_cut(a) && is_cut(b);
  };
  return !is_cut(sample.records.front()) && !(sample.has_failed && is_cut(sample.records.back())) &&
         std::ranges::adjacent_find(sample.records, both_are_cut) == sample.records.end() &&
         2 * std::ranges::count_if(sample.records, is_cut) < std::ssize(sample.records);
}

// How well a delimiter fits a file. The earlier members count most.
struct Fit {
  bool names_key = false;          // The first field of the first record is "id" or "row".
  bool is_uniform = false;         // There are several records, and all have equally many fields.
  int64_t agreement = 0;           // How many have equally many.
  bool has_named_columns = false;  // The first has as many as --columns.

  auto operator<=>(const Fit&) const = default;
};

// Returns nullopt if the sample's delimiter is not the file's.
std::optional<Fit> FitOf(const Sample& sample, const RecordOptions& options) {
  if (sample.records.empty()) return std::nullopt;
  const Record& first = sample.records.front();
  const bool has_no_titles = options.header_line || !options.columns.empty();
  if (has_no_titles ? first.width() == 1 : IsOneColumn(sample)) return std::nullopt;
  std::map<size_t, int64_t> records_by_width;
  int64_t most = 0;
  for (const Record& record : sample.records) {
    if (record.width() > 1) most = std::max(most, ++records_by_width[record.width()]);
  }
  return Fit{.names_key = first.width() > 1 && NamesKey(first.fields.front()),
             .is_uniform = most > 1 && most == std::ssize(sample.records) && !sample.has_failed,
             .agreement = most,
             .has_named_columns = first.width() == options.columns.size()};
}

// Returns the sample of the delimiter that fits best.
Sample FindDelimiter(const RecordOptions& options) {
  if (options.delimiter) return TakeSample(*options.delimiter, options);
  if (options.columns.size() == 1) return TakeSample(kNoDelimiter, options);
  std::multimap<Fit, Sample, std::greater<>> ranked;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Sample sample = TakeSample(delimiter, options);
    if (const std::optional<Fit> fit = FitOf(sample, options)) {
      ranked.emplace(*fit, std::move(sample));
    }
  }
  if (ranked.empty()) return TakeSample(kNoDelimiter, options);
  auto& [fit, best] = *ranked.begin();
  if (ranked.count(fit) > 1) {
    io::FailAtLine(
        options.header_line.value_or(1),
        fmt::format("the fields may be separated by {} or by {}: say which with --delimiter",
                    Quoted({&best.delimiter, 1}),
                    Quoted({&std::next(ranked.begin())->second.delimiter, 1})));
  }
  return std::move(best);
}

// Whether the first record shows that it is a header: it names the key, or has a word above
// several numbers and nothing else.
bool ShowsHeader(std::span<const Record> table) {
  const Record& header = table.front();
  if (std::ranges::any_of(header.fields, NamesKey)) return true;
  for (size_t column = 0; column < header.width(); ++column) {
    int64_t values = 0;
    int64_t numbers = 0;
    for (const Record& record : table.subspan(1)) {
      if (column >= record.width() || record.fields[column].is_blank()) continue;
      ++values;
      if (IsNumeric(record.fields[column].text)) ++numbers;
    }
    const SplitField& name = header.fields[column];
    if (values > 1 && numbers == values && !name.is_blank() && !IsNumeric(name.text)) return true;
  }
  return false;
}

// Whether a line shows that it is a title: it is a remark, Excel's "sep=;", or words that are set
// apart by an empty line or by a spreadsheet's empty cells.
bool ShowsTitle(const Record& record, const Record& next) {
  const std::string& text = record.fields.front().text;
  if (text.starts_with("# ") || (text.starts_with("sep=") && text.size() <= 5)) return true;
  return text.find(' ') != std::string::npos && (record.width() > 2 || record.line + 1 < next.line);
}

// Returns the place of the header among the records, of which those before it are titles.
size_t FindHeader(const Sample& sample) {
  const size_t wide = sample.FirstWide();
  if (wide == 0 || wide == sample.records.size()) return 0;
  const std::span<const Record> above = std::span(sample.records).first(wide);
  const std::span<const Record> table = std::span(sample.records).subspan(wide);
  bool are_titles = true;
  for (size_t at = 0; at < wide; ++at) are_titles &= ShowsTitle(above[at], sample.records[at + 1]);
  if (table.size() > 1 && (are_titles || ShowsHeader(table))) return wide;
  io::FailAtLine(
      table.front().line,
      fmt::format("it has {} fields separated by {}, but line {} has one value: give "
                  "--header-line {} if the lines above are titles, or --header-line {} if the "
                  "file has one column",
                  table.front().width(), Quoted({&sample.delimiter, 1}), above.front().line,
                  table.front().line, above.front().line));
}

// Whether the header's field is more like the values beneath it than like their name: it is a
// number or an address, or is one of them. A year above other values is a name.
bool IsLikeAValue(std::span<const Record> table, size_t column) {
  const Record& header = table.front();
  const std::string& name = header.fields[column].text;
  bool is_above_years = true;
  for (const Record& record : table.subspan(1)) {
    if (column >= record.width() || record.fields[column].is_blank()) continue;
    // A header that is repeated whole has an error of its own.
    if (record.fields[column].text == name && record.fields != header.fields) return true;
    is_above_years &= IsYear(record.fields[column].text);
  }
  if (column != 0 && IsYear(name)) return is_above_years;
  const size_t at = name.find('@');
  return IsNumeric(name) || name.find("://") != std::string::npos ||
         (at != 0 && name.find('.', at) != std::string::npos);
}

// Refuses a header that may be a record. One that starts with the key's name, or with a data
// frame's nameless index, is none.
void CheckIsNoRecord(std::span<const Record> table) {
  const Record& header = table.front();
  if (header.fields.front().is_blank() || NamesKey(header.fields.front())) return;
  for (size_t column = 0; column < header.width(); ++column) {
    if (!IsLikeAValue(table, column)) continue;
    io::FailAtLine(
        header.line,
        fmt::format("it holds {}, as a record would: name the columns of a file without a "
                    "header with --columns A,B, or give --header-line {} if this is one",
                    Quoted(header.fields[column].text), header.line));
  }
}

}  // namespace

CsvLayout FindCsvLayout(const RecordOptions& options) {
  const Sample sample = FindDelimiter(options);
  CsvLayout layout{sample.delimiter, options.header_line.value_or(1)};
  if (options.header_line || !options.columns.empty() || sample.records.empty()) return layout;
  const size_t header = FindHeader(sample);
  CheckIsNoRecord(std::span(sample.records).subspan(header));
  layout.first_line = sample.records[header].line;
  for (size_t at = 0; at < header; ++at) layout.titles.push_back(sample.records[at].line);
  return layout;
}

}  // namespace colonnade::formats
