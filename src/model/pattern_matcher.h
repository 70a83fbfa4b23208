#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "colonnade/scan_spec.h"

namespace re2 {
class RE2;
}

namespace colonnade {

// A Pattern ready for use. Cheap to copy, and thread-safe.
class PatternMatcher {
 public:
  PatternMatcher() = default;  // Matches anything.
  // Throws kBadScanSpec for an invalid regexp.
  explicit PatternMatcher(Pattern pattern);

  bool Matches(std::string_view bytes) const;

  const Pattern& pattern() const { return pattern_; }
  bool matches_anything() const {
    return pattern_.kind != Pattern::Kind::kExact && pattern_.text.empty();
  }
  // The number of instructions that a regexp was compiled to, or 0 for another kind of pattern.
  size_t program_size() const;

 private:
  Pattern pattern_;
  std::shared_ptr<const re2::RE2> regex_;
};

// Returns bytes that every match starts with: as many as can be told, and maybe none. It compiles
// nothing, so it does not notice an invalid regexp.
std::string RequiredPrefix(const Pattern& pattern);

// Returns the literal characters after a regexp's leading "^", as Hypertable finds them: they
// decide whether a predicate counts as indexed. "^ab+" -> "ab", "^ab*" -> "a", "ab" -> "".
std::string_view LeadingLiteral(std::string_view regex);

}  // namespace colonnade
