#include "formats/record_reader.h"

#include <fmt/core.h>

#include <filesystem>
#include <locale>
#include <utility>

#include "colonnade/error.h"
#include "formats/csv/csv_reader.h"
#include "formats/jsonl/jsonl_reader.h"
#include "formats/parquet.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::formats {
namespace {

void CheckLayout(const RecordOptions& options) {
  for (const auto& [flag, character] :
       {std::pair("--delimiter", options.delimiter), std::pair("--escape", options.escape)}) {
    if (character == '"' || character == '\r' || character == '\n') {
      throw Error(Code::kInvalidArgument,
                  fmt::format("{} cannot be a quote or the end of a line", flag));
    }
  }
  if (options.header_line.value_or(1) < 1)
    throw Error(Code::kInvalidArgument, "--header-line counts from 1");
}

}  // namespace

std::string NormalName(std::string_view name) {
  if (!IsUtf8(name)) return std::string(name);
  static const std::locale unicode("C.UTF-8");
  constexpr wchar_t kNoBreakSpace = 0xa0;
  name = Trimmed(name);
  ConsumePrefix(name, "#");
  const size_t colon = name.find(':');
  if (colon != std::string_view::npos && colon + 1 < name.size() && IsWord(name.substr(0, colon))) {
    return NormalName(name.substr(0, colon)) + ":" + std::string(Trimmed(name.substr(colon + 1)));
  }
  std::u32string normal;
  bool after_gap = false;
  for (const char32_t point : std::filesystem::path(name).u32string()) {
    const auto letter = static_cast<wchar_t>(point);
    const bool is_gap = std::isspace(letter, unicode) || std::iscntrl(letter, unicode) ||
                        letter == kNoBreakSpace || letter == L':';
    if (std::exchange(after_gap, is_gap) && !is_gap && !normal.empty()) normal += U'_';
    if (!is_gap) normal += static_cast<char32_t>(std::tolower(letter, unicode));
  }
  return std::filesystem::path(normal).string();
}

void TextRecordReader::NoteFirstColumn(std::string_view spelling) {
  keeps_names_ = may_keep_names_ && spelling == "row";
}

std::string TextRecordReader::NameOf(std::string_view spelling) const {
  if (!keeps_names_) return NormalName(spelling);
  const std::string_view family = spelling.substr(0, spelling.find(':'));
  if (family.empty()) return NormalName(spelling);
  // Words with spaces were typed by a person, since HQL has no such family.
  if (family.find(' ') == std::string_view::npos) return std::string(spelling);
  return NormalName(family).append(spelling.substr(family.size()));
}

RecordFormat DetectFormat(const RecordOptions& options) {
  CheckLayout(options);
  RefuseParquet(options.path);
  if (!options.columns.empty() || options.escape) {
    if (options.format != RecordFormat::kJsonLines) return RecordFormat::kCsv;
    throw Error(Code::kInvalidArgument, "--columns and --escape are for CSV, not for JSON Lines");
  }
  if (options.format) return *options.format;
  return LooksLikeJsonLines(options) ? RecordFormat::kJsonLines : RecordFormat::kCsv;
}

std::unique_ptr<RecordReader> NewRecordReader(RecordFormat format, const RecordOptions& options,
                                              const NoteHandler& on_note) {
  if (format == RecordFormat::kJsonLines) return NewJsonLinesReader(options);
  return NewCsvReader(options, on_note);
}

}  // namespace colonnade::formats
