#include "formats/cells/load_format.h"

#include <absl/random/random.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "formats/cells/escapes.h"
#include "formats/column_text.h"
#include "formats/time_text.h"
#include "io/line_reader.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

using Fields = std::vector<std::string_view>;
using Problem = std::optional<std::string>;

// Replaces `fields` with those of the line. The last of `max_fields` fields takes the rest of the
// line.
void Split(std::string_view line, const LoadOptions& options, size_t max_fields, Fields& fields) {
  fields.clear();
  while (fields.size() + 1 < max_fields) {
    const size_t end = options.escape ? FindFieldEnd(line, options.separator, options.dialect)
                                      : line.find(options.separator);
    if (end == std::string_view::npos) break;
    fields.push_back(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  fields.push_back(line);
}

// The base of both layouts, which splits lines and decodes their fields.
class FieldFormat : public LoadFormat {
 protected:
  explicit FieldFormat(LoadOptions options) : options_(std::move(options)) {}

  const Fields& SplitLine(std::string_view line, size_t max_fields) {
    Split(line, options_, max_fields, fields_);
    return fields_;
  }

  std::string_view Decoded(std::string_view field, std::string& scratch) const {
    if (!options_.escape) return field;
    return UnescapeField(field, options_.separator, options_.dialect, scratch);
  }

  // Returns the row key with the random characters that ROW_UNIQUIFY_CHARS asks for.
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

  Problem ReadTime(std::string_view field, Timestamp& timestamp) const {
    std::string scratch;
    const ParsedTime parsed = ParseTimeField(DecodedLabel(field, scratch), options_.dialect);
    if (!parsed.time) {
      return fmt::format("{} {}", Quoted(field),
                         parsed.problem.empty() ? "is not a timestamp" : parsed.problem);
    }
    timestamp = *parsed.time;
    return std::nullopt;
  }

  // Returns a cell with the family and the qualifier that the field names.
  CellView DecodedColumn(std::string_view field, std::string& scratch) const {
    if (is_sql()) return SplitColumn(Decoded(field, scratch));
    CellView column = SplitColumn(field);
    column.qualifier = Decoded(column.qualifier, scratch);
    return column;
  }

  // Decodes a time or a marker. Hypertable never escapes those.
  std::string_view DecodedLabel(std::string_view field, std::string& scratch) const {
    return is_sql() ? Decoded(field, scratch) : field;
  }

  bool is_sql() const { return options_.dialect == hql::Dialect::kSql; }

 private:
  const LoadOptions options_;
  Fields fields_;
  std::string unique_row_;
  absl::BitGen random_;
};

// The times that come before the row in a line of the cell layout.
struct TimeFields {
  bool revision = false;  // It is not loaded, since the database assigns revisions.
  bool timestamp = false;
};

// Each line is a cell: [revision] [timestamp] row column value [marker].
class CellLayout final : public FieldFormat {
 public:
  CellLayout(const LoadOptions& options, TimeFields times)
      : FieldFormat(options),
        has_timestamps_(times.timestamp),
        row_field_((times.revision ? 1 : 0) + (times.timestamp ? 1 : 0)) {}

  bool has_timestamps() const override { return has_timestamps_; }

  Problem Parse(std::string_view line, std::vector<CellView>& cells) override {
    const std::span<const std::string_view> all = SplitLine(line, row_field_ + 4);
    if (all.size() < row_field_ + 3) {
      return fmt::format("it has {} of {} fields", all.size(), row_field_ + 3);
    }
    const std::span<const std::string_view> fields = all.subspan(row_field_);
    if (fields[0].empty()) return "its row key is empty";
    CellView cell = DecodedColumn(fields[1], column_);
    if (has_timestamps_) {
      if (Problem problem = ReadTime(all[row_field_ - 1], cell.timestamp)) return problem;
    }
    std::string_view marker = fields.size() > 3 ? DecodedLabel(fields[3], marker_) : "";
    // SELECT prints a row's marker in the place of the value.
    if (marker.empty() && fields[1].empty() && DecodedLabel(fields[2], marker_) == "DELETE ROW") {
      marker = "DELETE ROW";
    }
    const std::optional<CellKind> kind = KindOf(marker, cell);
    if (!kind) return fmt::format("{} after the value is no delete marker", Quoted(marker));
    if (is_sql() && fields.size() > 3 && !marker.empty() && !fields[2].empty()) {
      return fmt::format(
          "it has both a value and the marker {}: empty the value of a delete, or escape a "
          "separator within a value",
          Quoted(marker));
    }
    cell.kind = *kind;
    cell.row = Uniquified(Decoded(fields[0], row_));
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

  const bool has_timestamps_;
  const size_t row_field_;
  // Scratch for decoded fields.
  std::string row_;
  std::string column_;
  std::string marker_;
  std::string value_;
};

// Each line is a row, with a field for each column of the header.
class RowLayout final : public FieldFormat {
 public:
  RowLayout(const LoadOptions& options, const Fields& header) : FieldFormat(options) {
    for (const std::string_view field : header) {
      std::string scratch;
      const CellView named = DecodedColumn(field, scratch);
      columns_.push_back({std::string(Trimmed(named.family)), std::string(named.qualifier)});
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
    std::string value = {};  // Scratch for the decoded field.
  };

  // One of the fields that make the row key, and how it is padded.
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

Fields HeaderFields(std::string_view line, const LoadOptions& options) {
  if (ConsumePrefix(line, "#")) line.remove_prefix(Trimmed(line).data() - line.data());
  Fields fields;
  Split(line, options, kMaxFamilies + 1, fields);
  return fields;
}

// Returns the times that a header of the cell layout names, or nullopt for any other header.
std::optional<TimeFields> CellLayoutOf(std::span<const std::string_view> header,
                                       hql::Dialect dialect) {
  const auto take = [&header](std::string_view name) {
    const bool is_next = !header.empty() && Trimmed(header.front()) == name;
    if (is_next) header = header.subspan(1);
    return is_next;
  };
  const TimeFields times{dialect == hql::Dialect::kSql && take("revision"), take("timestamp")};
  const bool names_cells = (take("row") || take("rowkey")) &&
                           (take("column") || take("columnkey")) && take("value") && header.empty();
  return names_cells ? std::optional(times) : std::nullopt;
}

}  // namespace

bool LoadFormat::IsHeader(std::string_view first_line, const LoadOptions& options) {
  const bool names_cells =
      CellLayoutOf(HeaderFields(first_line, options), options.dialect).has_value();
  if (first_line.starts_with('#')) return names_cells || !options.single_cell_format;
  // LOAD DATA ... INTO FILE writes its header without the "#".
  return names_cells && options.dialect == hql::Dialect::kSql && !options.single_cell_format;
}

bool LoadFormat::NeedsHeader(std::string_view first_line) {
  constexpr std::string_view kGzipMagic = "\x1f\x8b";
  for (const std::string_view start : {std::string_view("#"), kGzipMagic, kByteOrderMark,
                                       io::kUtf16Marks[0], io::kUtf16Marks[1]}) {
    if (first_line.starts_with(start)) return true;
  }
  return first_line.ends_with("\r\n");
}

void LoadFormat::CheckHeader(std::string_view header, const LoadOptions& options,
                             const Schema& schema) {
  Fields fields;
  Split(header, options, 4, fields);
  if (options.dialect != hql::Dialect::kSql || options.ignore_unknown_columns ||
      fields.size() != 3 || !options.key_columns.empty() || options.timestamp_column ||
      CellLayoutOf(HeaderFields(header, options), options.dialect)) {
    return;
  }
  const auto is_column = [&schema](std::string_view field) {
    return schema.FindFamily(Trimmed(SplitColumn(field).family)) != nullptr;
  };
  if (!is_column(fields[1]) || is_column(fields[2])) return;
  throw Error(Code::kBadKey,
              fmt::format("the header names the unknown column family {}: if the first line is a "
                          "cell whose row starts with '#', say SINGLE_CELL_FORMAT",
                          Quoted(fields[2])));
}

std::unique_ptr<LoadFormat> LoadFormat::Detect(std::string_view first_line,
                                               const LoadOptions& options) {
  const Fields fields = HeaderFields(first_line, options);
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
  if (!is_header) {
    return std::make_unique<CellLayout>(options, TimeFields{.timestamp = fields.size() == 4});
  }
  if (const std::optional<TimeFields> times = CellLayoutOf(fields, options.dialect)) {
    return std::make_unique<CellLayout>(options, *times);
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

}  // namespace colonnade::formats
