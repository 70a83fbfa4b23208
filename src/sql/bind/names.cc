#include "sql/bind/names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include "model/text.h"

namespace colonnade::sql {
namespace {

// Levenshtein's, in which the case of a letter does not count.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replaced =
          diagonal + (absl::ascii_tolower(letter) == absl::ascii_tolower(b[at - 1]) ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<size_t> Matching(std::span<const std::string> names, std::string_view wanted) {
  std::vector<size_t> exact;
  std::vector<size_t> similar;
  for (size_t at = 0; at < names.size(); ++at) {
    if (EqualsIgnoringCase(names[at], wanted))
      (names[at] == wanted ? exact : similar).push_back(at);
  }
  return exact.empty() ? similar : exact;
}

std::string Suggestion(std::span<const std::string> names, std::string_view wanted) {
  constexpr size_t kLongestCompared = 100;
  const std::string* nearest = nullptr;
  size_t least = std::min<size_t>(wanted.size() / 2, 3) + 1;
  for (const std::string& name : names) {
    if (std::max(name.size(), wanted.size()) > kLongestCompared) continue;
    const size_t distance = EditDistance(name, wanted);
    if (distance >= least) continue;
    least = distance;
    nearest = &name;
  }
  return nearest == nullptr ? "" : fmt::format(" (did you mean {}?)", Quoted(*nearest));
}

}  // namespace colonnade::sql
