#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "model/text.h"

namespace colonnade::cli {

std::shared_ptr<Database> Location::OpenExisting() const {
  if (is_directory() && !std::filesystem::exists(std::filesystem::path(data) / "COLONNADE")) {
    throw Error(Code::kNotADatabase,
                fmt::format("there is no database in {}: it has no file COLONNADE", Quoted(data)));
  }
  return Open();
}

}  // namespace colonnade::cli
