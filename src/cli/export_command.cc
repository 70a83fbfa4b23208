#include <absl/strings/str_replace.h>

#include "cli/commands.h"
#include "formats/result_file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

bool IsQuery(std::string_view source) {
  const std::string_view text = Trimmed(source);
  const size_t end = text.find_first_of(" \t\r\n*");
  return end != std::string_view::npos && (EqualsIgnoringCase(text.substr(0, end), "SELECT") ||
                                           EqualsIgnoringCase(text.substr(0, end), "WITH"));
}

}  // namespace

int ExportCommand::Run() const {
  const formats::OutputOptions options{.format = formats::FormatOfRowFile(file),
                                       .guards_formulas = !raw};
  hql::Session session(location.OpenExisting(), {.files = FileAccess::None(), .select_rows = true});
  hql::Result result = session.Execute(
      IsQuery(source) ? source
                      : "SELECT * FROM '" + absl::StrReplaceAll(source, {{"'", "''"}}) + "'");
  if (!result.rows && !result.cells)
    throw Error(Code::kInvalidArgument, "the statement has no rows to export");
  formats::WriteResultFile(result, file, options);
  return 0;
}

}  // namespace colonnade::cli
