#include "hql/formats/cell_file.h"

namespace colonnade::hql {

CellFile::CellFile(const std::filesystem::path& path, const CellFormat& format,
                   std::string_view header_mark)
    : file_(path), format_(format) {
  std::string header(header_mark);
  if (format.revisions) header.append("revision") += format.separator;
  if (format.timestamps) header.append("timestamp") += format.separator;
  file_.Write(header);
  CellFormat{.separator = format.separator, .keys_only = format.keys_only}.Append(
      {.row = "row", .family = "column", .value = "value"}, line_);
  file_.Write(line_);
}

void CellFile::Write(const CellView& cell) {
  line_.clear();
  format_.Append(cell, line_);
  file_.Write(line_);
}

}  // namespace colonnade::hql
