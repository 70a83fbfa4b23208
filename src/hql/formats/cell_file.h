#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "colonnade/hql.h"
#include "hql/formats/data_file.h"

namespace colonnade::hql {

// Writes cells to a file, one a line, beneath a header that names their fields.
class CellFile {
 public:
  // `header_mark` goes in front of the header.
  CellFile(const std::filesystem::path& path, const CellFormat& format,
           std::string_view header_mark);

  void Write(const CellView& cell);
  // As OutputFile::Close().
  void Close() { file_.Close(); }

 private:
  OutputFile file_;
  const CellFormat format_;
  std::string line_;
};

}  // namespace colonnade::hql
