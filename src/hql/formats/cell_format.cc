#include "colonnade/hql.h"
#include "hql/formats/escapes.h"
#include "hql/formats/time_text.h"

namespace colonnade::hql {
namespace {

void AppendField(const CellFormat& format, std::string_view bytes, std::string& out) {
  if (format.escape) return AppendEscapedField(out, bytes, format.separator);
  out += bytes;
}

}  // namespace

void CellFormat::Append(const CellView& cell, std::string& out) const {
  constexpr std::string_view kMarkers[] = {"DELETE ROW", "DELETE COLUMN FAMILY", "DELETE CELL",
                                           "DELETE CELL VERSION"};
  const auto append_time = [&](Timestamp time) {
    out.append(nanoseconds ? std::to_string(time) : FormatTime(time)) += separator;
  };
  if (revisions) append_time(cell.revision);
  if (timestamps) append_time(cell.timestamp);
  AppendField(*this, cell.row, out);
  if (!keys_only) {
    out += separator;
    out += cell.family;
    if (!cell.qualifier.empty()) out += ':';
    AppendField(*this, cell.qualifier, out);
    out += separator;
    if (cell.kind == CellKind::kInsert) {
      AppendField(*this, cell.value, out);
    } else {
      if (cell.kind != CellKind::kDeleteRow) out += separator;
      out += kMarkers[static_cast<size_t>(cell.kind)];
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
