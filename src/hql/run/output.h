#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/result_writer.h"
#include "hql/run/execution.h"

namespace colonnade::hql {

// Where the result of a query goes, and in what form: to the caller, or to the file of INTO FILE.
class Output {
 public:
  // `asked` has the statement's own options. Throws if its file cannot be written in that form.
  Output(const CellFormat& asked, const std::optional<std::string>& file, const Execution& run);

  // Returns the result as the session wants it, or what is left of it once it is in the file.
  // REQUIRES: it has `rows` or `cells`.
  Result Deliver(Result result) const;

 private:
  const Execution& run_;
  CellFormat format_;
  std::optional<std::filesystem::path> path_;
  // Without it, a file has the format of LOAD DATA.
  std::optional<formats::OutputFormat> file_format_;
};

}  // namespace colonnade::hql
