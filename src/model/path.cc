#include "model/path.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade {
namespace {

void AppendParts(std::string_view path, std::string& out) {
  path.remove_prefix(std::min(path.find_first_not_of(' '), path.size()));
  path = path.substr(0, path.find_last_not_of(' ') + 1);
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (!part.empty()) (out += '/') += part;
    path.remove_prefix(std::min(part.size() + 1, path.size()));
  }
}

}  // namespace

std::string CanonicalPath(std::string_view path) { return JoinPath({}, path); }

std::string JoinPath(std::string_view parent, std::string_view name) {
  std::string path;
  AppendParts(parent, path);
  AppendParts(name, path);
  // A space before a final "/" would be at the end now, and a second pass would differ.
  path.erase(path.find_last_not_of(" /") + 1);
  if (path.empty()) path += '/';
  return path;
}

std::string_view ParentPath(std::string_view path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void CheckTableName(std::string_view path) {
  if (BaseName(CanonicalPath(path)).starts_with('^')) {
    throw Error(Code::kSyntaxError,
                fmt::format("a table's name cannot start with '^': {}", Quoted(path)));
  }
}

}  // namespace colonnade
