#include "colonnade/hql.h"
#include "formats/cells/escapes.h"
#include "formats/time_text.h"

namespace colonnade::hql {
namespace {

void AppendField(const CellFormat& format, std::string_view bytes, std::string& out) {
  if (format.escape) {
    formats::AppendEscapedField(out, bytes, format.separator, format.dialect);
  } else {
    out += bytes;
  }
}

// Appends a time, a family, its colon or a marker. Hypertable never escapes those.
void AppendLabel(const CellFormat& format, std::string_view text, std::string& out) {
  if (format.dialect == Dialect::kSql) {
    AppendField(format, text, out);
  } else {
    out += text;
  }
}

}  // namespace

std::string CellFormat::TimeText(Timestamp time) const {
  if (nanoseconds) return std::to_string(time);
  const bool has_offset =
      utc_offsets || (dialect == Dialect::kSql && formats::IsRepeatedTime(time));
  return has_offset ? formats::FormatTimeWithOffset(time) : formats::FormatTime(time);
}

void CellFormat::Append(const CellView& cell, std::string& out) const {
  constexpr std::string_view kMarkers[] = {"DELETE ROW", "DELETE COLUMN FAMILY", "DELETE CELL",
                                           "DELETE CELL VERSION"};
  const auto append_time = [&](Timestamp time) {
    AppendLabel(*this, TimeText(time), out);
    out += separator;
  };
  if (revisions) append_time(cell.revision);
  if (timestamps) append_time(cell.timestamp);
  AppendField(*this, cell.row, out);
  if (!keys_only) {
    out += separator;
    AppendLabel(*this, cell.family, out);
    if (!cell.qualifier.empty()) AppendLabel(*this, ":", out);
    AppendField(*this, cell.qualifier, out);
    out += separator;
    if (cell.kind == CellKind::kInsert) {
      AppendField(*this, cell.value, out);
    } else {
      // Hypertable prints a row's marker in the place of the value.
      if (cell.kind != CellKind::kDeleteRow) out += separator;
      AppendLabel(*this, kMarkers[static_cast<size_t>(cell.kind)], out);
    }
  }
  out += '\n';
}

void CellFormat::Append(const ResultLine& line, std::string& out) const {
  for (const std::optional<std::string_view>& field : line.fields) {
    if (&field != line.fields.data()) out += separator;
    AppendField(*this, field.value_or(""), out);
  }
  out += '\n';
}

}  // namespace colonnade::hql
