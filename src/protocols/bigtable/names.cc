#include "protocols/bigtable/names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "model/utf8.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

bool IsName(std::string_view name, size_t most_characters) {
  return !name.empty() && name.size() <= most_characters && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  });
}

// Moves the part after `collection` from the front of `name` to the end of `path`. Returns false if
// there is none, or if a path would not keep it as it is.
bool MovePart(std::string_view collection, std::string_view& name, std::string& path) {
  constexpr size_t kMaxPartBytes = 255;
  if (!ConsumePrefix(name, collection)) return false;
  const std::string_view part = name.substr(0, name.find('/'));
  name.remove_prefix(part.size());
  (path += '/') += part.empty() ? "-" : part;
  return part.size() <= kMaxPartBytes && Trimmed(part) == part && IsUtf8(part) &&
         std::ranges::none_of(part, absl::ascii_iscntrl);
}

bool MoveInstance(std::string_view& name, std::string& path) {
  path = "/bigtable";
  return MovePart("projects/", name, path) && MovePart("/instances/", name, path);
}

void CheckSize(std::string_view what, std::string_view bytes, size_t most) {
  if (bytes.size() <= most) return;
  Refuse(fmt::format("a {} has at most {} bytes, and {} has {}", what, most, Quoted(bytes),
                     bytes.size()));
}

}  // namespace

std::string PathOfInstance(std::string_view name) {
  std::string path;
  if (std::string_view rest = name; MoveInstance(rest, path) && rest.empty()) return path;
  Refuse(fmt::format("an instance is named projects/P/instances/I, not {}", Quoted(name)));
}

std::string PathOfTable(std::string_view name) {
  std::string path;
  std::string_view id = name;
  if (!MoveInstance(id, path) || !ConsumePrefix(id, "/tables/"))
    Refuse(fmt::format("a table is named projects/P/instances/I/tables/T, not {}", Quoted(name)));
  CheckTableId(id);
  (path += '/') += id;
  return path;
}

bool IsTableId(std::string_view id) { return IsName(id, 50) && id[0] != '-' && id[0] != '.'; }

void CheckTableId(std::string_view id) {
  if (IsTableId(id)) return;
  Refuse(
      fmt::format("a table's id is up to 50 letters, digits, '_', '-' and '.', and starts with "
                  "neither of the last two, unlike {}",
                  Quoted(id)));
}

void CheckFamilyName(std::string_view name) {
  if (IsName(name, 64)) return;
  Refuse(fmt::format("a family's name is 1 to 64 letters, digits, '_', '-' and '.', unlike {}",
                     Quoted(name)));
}

void CheckRowKey(std::string_view key) {
  if (key.empty()) Refuse("Row keys must be non-empty");
  CheckSize("row key", key, 4096);
}

void CheckQualifier(std::string_view qualifier) { CheckSize("qualifier", qualifier, 16 << 10); }

}  // namespace colonnade::bigtable
