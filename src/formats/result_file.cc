#include "formats/result_file.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "io/data_file.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

constexpr std::string_view kAdvice = "name a .csv or a .jsonl file, with .gz to compress it";

}  // namespace

std::optional<OutputFormat> FormatOfFile(const std::filesystem::path& path) {
  const std::string extension =
      absl::AsciiStrToLower((path.extension() == ".gz" ? path.stem() : path).extension().string());
  if (extension == ".csv") return OutputFormat::kCsv;
  if (extension == ".jsonl" || extension == ".ndjson") return OutputFormat::kJsonl;
  if (extension == ".parquet") {
    throw Error(
        Code::kNotImplemented,
        fmt::format("only Python writes Parquet, with db.execute(QUERY).to_parquet({}): here, {}",
                    Quoted(path.string()), kAdvice));
  }
  constexpr std::string_view kOthers[] = {".arrow", ".avro", ".feather", ".json",
                                          ".orc",   ".xls",  ".xlsx"};
  if (std::ranges::count(kOthers, extension) == 0) return std::nullopt;
  throw Error(Code::kNotImplemented,
              fmt::format("results cannot be written as {}: {}", extension, kAdvice));
}

OutputFormat FormatOfRowFile(const std::filesystem::path& path) {
  if (const std::optional<OutputFormat> format = FormatOfFile(path)) return *format;
  throw Error(Code::kInvalidArgument,
              fmt::format("{} names no format for rows: {}", Quoted(path.string()), kAdvice));
}

hql::Progress WriteResultFile(hql::Result& result, const std::filesystem::path& path,
                              const OutputOptions& options) {
  io::OutputFile file(path);
  const hql::Progress read = WriteResult(result, file, options).read;
  file.Close();
  return read;
}

}  // namespace colonnade::formats
