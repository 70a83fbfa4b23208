#include "model/pattern_matcher.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade {

PatternMatcher::PatternMatcher(Pattern pattern) : pattern_(std::move(pattern)) {
  if (pattern_.kind == Pattern::Kind::kAny) pattern_.text.clear();
  if (pattern_.kind != Pattern::Kind::kRegex) return;
  if (pattern_.text.size() > kMaxRegexBytes) {
    throw Error(Code::kLimitExceeded,
                fmt::format("a regular expression has at most {} bytes", kMaxRegexBytes));
  }
  regex_ = std::make_shared<const re2::RE2>(pattern_.text, re2::RE2::Quiet);
  if (!regex_->ok()) {
    throw Error(Code::kBadScanSpec, fmt::format("invalid regular expression {}: {}",
                                                Quoted(pattern_.text), regex_->error()));
  }
}

bool PatternMatcher::Matches(std::string_view bytes) const {
  switch (pattern_.kind) {
    case Pattern::Kind::kAny:
      break;
    case Pattern::Kind::kExact:
      return bytes == pattern_.text;
    case Pattern::Kind::kPrefix:
      return bytes.starts_with(pattern_.text);
    case Pattern::Kind::kRegex:
      return re2::RE2::PartialMatch({bytes.data(), bytes.size()}, *regex_);
  }
  return true;
}

size_t PatternMatcher::program_size() const { return regex_ ? regex_->ProgramSize() : 0; }

std::string RequiredPrefix(const Pattern& pattern) {
  if (pattern.kind == Pattern::Kind::kAny) return {};
  if (pattern.kind != Pattern::Kind::kRegex) return pattern.text;
  // An alternative need not share the prefix: "^ab|c" matches "xc".
  if (pattern.text.find('|') != std::string::npos) return {};
  std::string_view literal = LeadingLiteral(pattern.text);
  if (literal.empty()) return {};
  // A repetition can make the last character optional, as in "^ab{0,2}", and that character may
  // be several bytes long.
  const bool is_cut = literal.size() + 1 < pattern.text.size();
  if (is_cut) literal.remove_suffix(1);
  while (is_cut && !literal.empty() && static_cast<uint8_t>(literal.back()) >= 0x80) {
    literal.remove_suffix(1);
  }
  return std::string(literal.substr(0, literal.find('^')));
}

std::string_view LeadingLiteral(std::string_view regex) {
  if (!regex.starts_with('^')) return {};
  regex.remove_prefix(1);
  const size_t end = regex.find_first_of(".[({\\+$*?|");
  if (end == std::string_view::npos) return regex;
  const bool last_is_optional = std::string_view("*?|").find(regex[end]) != std::string_view::npos;
  return regex.substr(0, last_is_optional && end > 0 ? end - 1 : end);
}

}  // namespace colonnade
