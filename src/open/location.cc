#include "open/location.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>
#include <optional>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade {
namespace {

constexpr std::string_view kNoKnownForm =
    "is none of a directory, thrift://HOST:PORT and mongodb://HOST:PORT/DB";

// Returns what is wrong with a location that was hardly meant as a directory.
std::optional<std::string> MistakeIn(const std::string& location) {
  const auto is = [&location](const std::string& regexp, auto*... parts) {
    return RE2::FullMatch(location, RE2(regexp, RE2::Latin1), parts...);
  };
  // A name or an address, with a port; or an IPv4 address without one.
  const std::string host = R"((?:(?:[\w.-]+|\[[\w:.%]+\]):\d+|\d+\.\d+\.\d+\.\d+))";
  if (is("~.*")) {
    return "starts with a ~, which only a shell expands: write the home directory in full";
  }
  if (is("(?i)(?:file:|sqlite3?:)?:memory:.*")) {
    return "names a database in memory, and there is no such kind: give a temporary directory";
  }
  if (is(R"((?i)\s*thrift(?::|//).*)")) return "is not of the form thrift://HOST:PORT";
  if (is(R"((?i)\s*mongo(?:db)?(?:\+srv)?(?::|//).*)")) {
    return "is not of the form mongodb://HOST:PORT/DB";
  }
  if (std::string address; is(R"(\s*()" + host + R"()/?\s*)", &address)) {
    return fmt::format("is an address: a server is opened as thrift://{}{}", address,
                       address.find(':') == std::string::npos ? ":PORT" : "");
  }
  if (is("(?:[^/]*@)?" + host + "(?:[,/?].*)?") || is(R"((?:[A-Za-z][A-Za-z\d+]*)?:.*)")) {
    return std::string(kNoKnownForm);
  }
  return std::nullopt;
}

// Leaves out what may be a password, in a location that has no "://" to tell where one would be.
std::string Shown(const std::string& location) {
  const size_t at = location.rfind('@');
  const std::string rest = at == std::string::npos ? location : "..." + location.substr(at);
  return Quoted(rest.substr(0, rest.find('?')));
}

}  // namespace

void CheckDirectoryLocation(const std::string& location) {
  if (location.empty() || location.find("://") != std::string::npos ||
      location.find('\0') != std::string::npos) {
    throw Error(Code::kInvalidArgument,
                fmt::format("the location {} {}", Quoted(WithoutSecrets(location)), kNoKnownForm));
  }
  if (std::error_code unreadable; std::filesystem::is_directory(location, unreadable)) return;
  if (const std::optional<std::string> mistake = MistakeIn(location)) {
    throw Error(Code::kInvalidArgument,
                fmt::format("the location {} {}. For a new directory of that name, put ./ in front",
                            Shown(location), *mistake));
  }
}

}  // namespace colonnade
