#include "model/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "model/utf8.h"

namespace colonnade {

std::string Quoted(std::string_view bytes) {
  constexpr size_t kShownBytes = 120;
  return InQuotes(bytes.substr(0, kShownBytes)) + (bytes.size() > kShownBytes ? "..." : "");
}

std::optional<int64_t> ParseCInteger(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const int64_t number = std::strtoll(terminated.c_str(), &end, 0);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return number;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t number = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &number)) return std::nullopt;
  return number;
}

std::string_view Trimmed(std::string_view text) {
  const absl::string_view rest = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {rest.data(), rest.size()};
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

std::string WithoutSecrets(std::string_view location) {
  const size_t scheme = location.find("://");
  if (scheme == std::string_view::npos) return std::string(location);
  const std::string_view rest = location.substr(std::max(scheme + 3, location.rfind('@') + 1));
  return std::string(location.substr(0, scheme + 3)).append(rest.substr(0, rest.find('?')));
}

std::string LocalHostName() {
  std::array<char, HOST_NAME_MAX + 1> name = {};
  ::gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

bool IsWord(std::string_view text) {
  return !text.empty() && absl::ascii_isalpha(text.front()) &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

}  // namespace colonnade
