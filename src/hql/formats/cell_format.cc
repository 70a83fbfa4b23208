#include "colonnade/hql.h"
#include "hql/formats/escapes.h"
#include "hql/formats/time_text.h"

namespace colonnade::hql {

void CellFormat::Append(const CellView& cell, std::string& out) const {
  constexpr std::string_view kMarkers[] = {"DELETE ROW", "DELETE COLUMN FAMILY", "DELETE CELL",
                                           "DELETE CELL VERSION"};
  const auto append_time = [&](Timestamp time) {
    out.append(nanoseconds ? std::to_string(time) : FormatTime(time)) += separator;
  };
  const auto append_field = [&](std::string_view bytes) {
    if (escape) return AppendEscapedField(out, bytes, separator);
    out += bytes;
  };
  if (revisions) append_time(cell.revision);
  if (timestamps) append_time(cell.timestamp);
  append_field(cell.row);
  if (!keys_only) {
    out += separator;
    out += cell.family;
    if (!cell.qualifier.empty()) out += ':';
    append_field(cell.qualifier);
    out += separator;
    if (cell.kind == CellKind::kInsert) {
      append_field(cell.value);
    } else {
      if (cell.kind != CellKind::kDeleteRow) out += separator;
      out += kMarkers[static_cast<size_t>(cell.kind)];
    }
  }
  out += '\n';
}

}  // namespace colonnade::hql
