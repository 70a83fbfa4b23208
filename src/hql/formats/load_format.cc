#include "hql/formats/load_format.h"

#include <absl/random/random.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "hql/formats/column_text.h"
#include "hql/formats/escapes.h"
#include "hql/formats/time_text.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

using Fields = std::vector<std::string_view>;
using Problem = std::optional<std::string>;

// The last of `max_fields` fields takes the rest of the line.
void Split(std::string_view line, char separator, size_t max_fields, Fields& fields) {
  fields.clear();
  for (size_t end = 0; fields.size() + 1 < max_fields && (end = line.find(separator)) < line.size();
       line.remove_prefix(end + 1)) {
    fields.push_back(line.substr(0, end));
  }
  fields.push_back(line);
}

// What both layouts do to fields.
class FieldFormat : public LoadFormat {
 protected:
  explicit FieldFormat(LoadOptions options) : options_(std::move(options)) {}

  const Fields& SplitLine(std::string_view line, size_t max_fields) {
    Split(line, options_.separator, max_fields, fields_);
    return fields_;
  }

  std::string_view Decoded(std::string_view field, std::string& scratch) const {
    return options_.escape ? UnescapeField(field, options_.separator, scratch) : field;
  }

  std::string_view Uniquified(std::string_view row) {
    constexpr std::string_view kAlphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (options_.uniquify_chars == 0) return row;
    unique_row_.assign(row) += ' ';
    for (int64_t count = 0; count < options_.uniquify_chars; ++count) {
      unique_row_ += kAlphabet[absl::Uniform<size_t>(random_, 0, kAlphabet.size())];
    }
    return unique_row_;
  }

  static Problem ReadTime(std::string_view field, Timestamp& timestamp) {
    const std::optional<Timestamp> time = ParseTimeField(field);
    if (!time) return fmt::format("{} is not a timestamp", Quoted(field));
    timestamp = *time;
    return std::nullopt;
  }

 private:
  const LoadOptions options_;
  Fields fields_;
  std::string unique_row_;
  absl::BitGen random_;
};

// [timestamp] row column value [marker]
class CellLayout final : public FieldFormat {
 public:
  CellLayout(const LoadOptions& options, bool has_timestamps)
      : FieldFormat(options), row_field_(has_timestamps ? 1 : 0) {}

  bool has_timestamps() const override { return row_field_ != 0; }

  Problem Parse(std::string_view line, std::vector<CellView>& cells) override {
    const std::span<const std::string_view> all = SplitLine(line, row_field_ + 4);
    if (all.size() < row_field_ + 3) {
      return fmt::format("it has {} of {} fields", all.size(), row_field_ + 3);
    }
    const std::span<const std::string_view> fields = all.subspan(row_field_);
    if (fields[0].empty()) return "its row key is empty";
    CellView cell = SplitColumn(fields[1]);
    if (has_timestamps()) {
      if (Problem problem = ReadTime(all[0], cell.timestamp)) return problem;
    }
    std::string_view marker = fields.size() > 3 ? fields[3] : "";
    // SELECT prints a row's marker in the place of the value.
    if (marker.empty() && fields[1].empty() && fields[2] == "DELETE ROW") marker = fields[2];
    const std::optional<CellKind> kind = KindOf(marker, cell);
    if (!kind) return fmt::format("{} after the value is no delete marker", Quoted(marker));
    cell.kind = *kind;
    cell.row = Uniquified(Decoded(fields[0], row_));
    cell.qualifier = Decoded(cell.qualifier, qualifier_);
    cell.value = Decoded(fields[2], value_);
    cells.push_back(cell);
    return std::nullopt;
  }

 private:
  std::optional<CellKind> KindOf(std::string_view marker, const CellView& cell) const {
    if (marker.empty()) return CellKind::kInsert;
    std::string name(marker);
    std::ranges::replace(name, ' ', '_');
    if (name == "DELETE_ROW") return CellKind::kDeleteRow;
    if (name == "DELETE_COLUMN_FAMILY") return CellKind::kDeleteFamily;
    if (name == "DELETE_CELL") return CellKind::kDeleteColumn;
    if (name == "DELETE_CELL_VERSION") return CellKind::kDeleteVersion;
    if (name != "DELETE") return std::nullopt;
    if (cell.family.empty()) return CellKind::kDeleteRow;
    return has_timestamps() ? CellKind::kDeleteColumn : CellKind::kDeleteFamily;
  }

  const size_t row_field_;
  std::string row_;
  std::string qualifier_;
  std::string value_;
};

// A field for each column of the header.
class RowLayout final : public FieldFormat {
 public:
  RowLayout(const LoadOptions& options, const Fields& header) : FieldFormat(options) {
    for (const std::string_view field : header) {
      const CellView named = SplitColumn(field);
      std::string scratch;
      columns_.push_back(
          {std::string(Trimmed(named.family)), std::string(Decoded(named.qualifier, scratch))});
    }
    for (const std::string& name : options.key_columns) key_.push_back(KeyPartOf(name));
    if (key_.empty()) key_.emplace_back();
    for (const KeyPart& part : key_) columns_[part.field].is_stored = options.duplicate_key_columns;
    if (options.timestamp_column) {
      timestamp_field_ = FieldNamed(*options.timestamp_column, "TIMESTAMP_COLUMN");
      columns_[*timestamp_field_].is_stored = false;
    }
  }

  bool has_timestamps() const override { return timestamp_field_.has_value(); }

  Problem Parse(std::string_view line, std::vector<CellView>& cells) override {
    const Fields& fields = SplitLine(line, columns_.size() + 1);
    if (fields.size() != columns_.size()) {
      return fmt::format("it has {} fields than the header's {}",
                         fields.size() < columns_.size() ? "fewer" : "more", columns_.size());
    }
    Timestamp timestamp = kAutoTimestamp;
    if (timestamp_field_) {
      if (Problem problem = ReadTime(fields[*timestamp_field_], timestamp)) return problem;
    }
    row_.clear();
    for (const KeyPart& part : key_) {
      Column& column = columns_[part.field];
      if (IsNull(fields[part.field])) {
        return fmt::format("its key field {} is empty or null", Quoted(column.family));
      }
      if (!row_.empty()) row_ += ' ';
      part.Append(Decoded(fields[part.field], column.value), row_);
    }
    const std::string_view row = Uniquified(row_);
    for (size_t field = 0; field < fields.size(); ++field) {
      Column& column = columns_[field];
      if (!column.is_stored || IsNull(fields[field])) continue;
      cells.push_back(
          {row, column.family, column.qualifier, Decoded(fields[field], column.value), timestamp});
    }
    return std::nullopt;
  }

 private:
  struct Column {
    std::string family = {};
    std::string qualifier = {};
    bool is_stored = true;
    std::string value = {};  // Scratch.
  };

  struct KeyPart {
    size_t field = 0;
    uint16_t width = 0;
    std::string flag = {};  // "0" pads with zeros, and "-" on the right.

    void Append(std::string_view value, std::string& row) const {
      const size_t padding = width - std::min<size_t>(width, value.size());
      if (flag == "-") {
        row.append(value).append(padding, ' ');
      } else {
        row.append(padding, flag == "0" ? '0' : ' ').append(value);
      }
    }
  };

  static bool IsNull(std::string_view field) {
    return field.empty() || field == "NULL" || field == "\\N";
  }

  KeyPart KeyPartOf(std::string name) const {
    static const re2::RE2 padded(R"(%([0-]?)(\d+)(.+))");
    KeyPart part;
    if (std::string rest; re2::RE2::FullMatch(name, padded, &part.flag, &part.width, &rest)) {
      name = rest;
    } else if (name.starts_with("\\%")) {
      name.erase(0, 1);
    }
    part.field = FieldNamed(name, "ROW_KEY_COLUMN");
    return part;
  }

  size_t FieldNamed(const std::string& name, std::string_view option) const {
    const auto found = std::ranges::find(columns_, name, &Column::family);
    if (found == columns_.end()) {
      throw Error(Code::kBadLoadFile,
                  fmt::format("{} names {}, which is not in the header", option, Quoted(name)));
    }
    return found - columns_.begin();
  }

  std::vector<Column> columns_;
  std::vector<KeyPart> key_;
  std::optional<size_t> timestamp_field_;
  std::string row_;
};

Fields HeaderFields(std::string_view line, char separator) {
  if (ConsumePrefix(line, "#")) line.remove_prefix(Trimmed(line).data() - line.data());
  Fields fields;
  Split(line, separator, kMaxFamilies + 1, fields);
  return fields;
}

bool NamesCellLayout(std::span<const std::string_view> header) {
  const auto is = [&header](size_t at, std::string_view name) {
    return Trimmed(header[at]) == name;
  };
  if (header.size() == 4 && is(0, "timestamp")) header = header.subspan(1);
  return header.size() == 3 && (is(0, "row") || is(0, "rowkey")) &&
         (is(1, "column") || is(1, "columnkey")) && is(2, "value");
}

}  // namespace

bool LoadFormat::IsHeader(std::string_view first_line, const LoadOptions& options) {
  return first_line.starts_with('#') &&
         (!options.single_cell_format ||
          NamesCellLayout(HeaderFields(first_line, options.separator)));
}

std::unique_ptr<LoadFormat> LoadFormat::Detect(std::string_view first_line,
                                               const LoadOptions& options) {
  const Fields fields = HeaderFields(first_line, options.separator);
  const std::string separator = Quoted({&options.separator, 1});
  const bool is_header = options.header_file || IsHeader(first_line, options);
  if (is_header && first_line.find('\r') != std::string_view::npos) {
    throw Error(Code::kBadLoadFile, "lines end in CR alone: save the file with LF or CRLF");
  }
  if (!is_header && fields.size() != 3 && fields.size() != 4) {
    throw Error(Code::kBadLoadFile,
                fmt::format("the first line is neither a header, which starts with '#', nor a cell "
                            "of 3 or 4 fields separated by {} (FS gives another separator, and "
                            "`colonnade import` reads CSV)",
                            separator));
  }
  if (!is_header || NamesCellLayout(fields)) {
    return std::make_unique<CellLayout>(options, fields.size() == 4);
  }
  if (fields.size() < 2) {
    throw Error(Code::kBadLoadFile,
                fmt::format("the header needs two fields or more, separated by {} (FS gives "
                            "another separator)",
                            separator));
  }
  if (fields.size() > kMaxFamilies) {
    throw Error(Code::kTooManyFamilies, fmt::format("the header has over {} fields", kMaxFamilies));
  }
  return std::make_unique<RowLayout>(options, fields);
}

}  // namespace colonnade::hql
