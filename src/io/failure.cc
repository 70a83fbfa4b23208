#include "io/failure.h"

#include <fmt/core.h>

namespace colonnade::io {

void Fail(Code code, std::string_view action, std::string_view subject, std::string_view cause) {
  throw Error(code, fmt::format("cannot {} {}: {}", action, subject, cause));
}

void FailAtLine(int64_t line, std::string_view problem) {
  throw Error(Code::kBadLoadFile, fmt::format("line {}: {}", line, problem));
}

}  // namespace colonnade::io
