#include "formats/parquet.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "colonnade/error.h"
#include "colonnade/record_options.h"
#include "model/text.h"

namespace colonnade::formats {

// The end of a file is the size of its metadata, in four bytes with the least first, and the magic
// word. For any size below 144 MiB the last of those four is less than a tab, which tells the file
// from text that happens to start and end with the word.
bool IsParquetFile(const std::string& path) {
  constexpr std::string_view kMagic = "PAR1";
  std::error_code ignored;  // Whoever opens the file reports it.
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::string end(1 + kMagic.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), std::ssize(start));
  file.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return file && start == kMagic && end.ends_with(kMagic) &&
         static_cast<unsigned char>(end[0]) < '\t';
}

void RefuseParquet(const std::string& path) {
  if (!IsParquetFile(path)) return;
  throw Error(Code::kNotImplemented,
              fmt::format("this is a Parquet file, which Colonnade's Python package reads: "
                          "colonnade.open(LOCATION).import_file(TABLE, {})",
                          Quoted(path)));
}

}  // namespace colonnade::formats
