#include "formats/cells/cell_writer.h"

#include <fmt/core.h>

#include "formats/cells/escapes.h"
#include "model/text.h"

namespace colonnade::formats {

void CheckSeparator(const hql::CellFormat& format) {
  if (format.dialect != hql::Dialect::kSql || IsSafeSeparator(format.separator)) return;
  throw Error(Code::kInvalidArgument,
              fmt::format("lines with the FS {} could not be loaded again: choose one that is no "
                          "letter, digit, backslash or end of a line",
                          Quoted({&format.separator, 1})));
}

void CheckUnescaped(const hql::CellFormat& format, std::string_view field) {
  if (format.dialect != hql::Dialect::kSql || format.escape) return;
  const char delimiters[] = {format.separator, '\n'};
  if (field.find_first_of(delimiters, 0, std::size(delimiters)) == std::string_view::npos) return;
  throw Error(Code::kInvalidArgument,
              fmt::format("{} holds the separator or a newline, so the file could not be read "
                          "back: leave out NO_ESCAPE",
                          Quoted(field)));
}

std::string CellHeader(const hql::CellFormat& format) {
  std::string header;
  if (format.revisions) header.append("revision") += format.separator;
  if (format.timestamps) header.append("timestamp") += format.separator;
  hql::CellFormat{.separator = format.separator, .keys_only = format.keys_only}.Append(
      {.row = "row", .family = "column", .value = "value"}, header);
  return header;
}

CellWriter::CellWriter(io::Sink& sink, const hql::CellFormat& format, std::string_view header_mark,
                       Content content)
    : sink_(sink),
      format_(format),
      reverses_versions_(content == Content::kScan && format.dialect == hql::Dialect::kSql &&
                         !format.timestamps && !format.keys_only) {
  sink_.Write(header_mark);
  sink_.Write(CellHeader(format));
}

void CellWriter::Write(const CellView& cell) {
  if (format_.dialect == hql::Dialect::kSql) CheckLoadable(cell);
  if (reverses_versions_ && cell.kind == CellKind::kInsert) {
    Hold(cell);
    return;
  }
  Flush();
  line_.clear();
  format_.Append(cell, line_);
  sink_.Write(line_);
}

void CellWriter::CheckLoadable(const CellView& cell) const {
  CheckUnescaped(format_, cell.row);
  if (format_.keys_only) return;
  for (const std::string_view field : {cell.family, cell.qualifier, cell.value}) {
    CheckUnescaped(format_, field);
  }
  if (cell.family.find(':') != std::string_view::npos) {
    throw Error(Code::kInvalidArgument,
                fmt::format("in a file, the family {} would end at its colon: rename it",
                            Quoted(cell.family)));
  }
}

void CellWriter::Hold(const CellView& cell) {
  constexpr size_t kMaxHeldBytes = size_t{32} << 20;
  const bool is_older_version = cell.timestamp < last_held_.timestamp &&
                                cell.qualifier == last_held_.qualifier &&
                                cell.family == last_held_.family && cell.row == last_held_.row;
  if (!is_older_version) {
    Flush();
    last_held_.row = cell.row;
    last_held_.family = cell.family;
    last_held_.qualifier = cell.qualifier;
  } else if (held_bytes_ > kMaxHeldBytes) {
    throw Error(Code::kLimitExceeded,
                fmt::format("a column of the row {} has over {} MiB of versions, whose order only "
                            "timestamps can keep: write those too, or say MAX_VERSIONS 1",
                            Quoted(cell.row), kMaxHeldBytes >> 20));
  }
  last_held_.timestamp = cell.timestamp;
  format_.Append(cell, held_.emplace_back());
  held_bytes_ += sizeof(std::string) + held_.back().size();
}

void CellWriter::Flush() {
  for (; !held_.empty(); held_.pop_back()) sink_.Write(held_.back());
  held_bytes_ = 0;
}

}  // namespace colonnade::formats
