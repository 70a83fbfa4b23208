#include "model/text.h"

#include <fmt/format.h>

#include <cstdlib>

namespace colonnade {

std::string Quoted(std::string_view bytes) {
  constexpr size_t kShownBytes = 120;
  return fmt::format("{:?}{}", bytes.substr(0, kShownBytes),
                     bytes.size() > kShownBytes ? "..." : "");
}

std::optional<int64_t> ParseCInteger(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const int64_t number = std::strtoll(terminated.c_str(), &end, 0);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return number;
}

}  // namespace colonnade
