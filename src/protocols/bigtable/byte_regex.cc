#include "protocols/bigtable/byte_regex.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include "model/text.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

// Returns the string that a pattern quotes, or nullopt if it does anything more.
std::optional<std::string> Unquoted(std::string_view pattern) {
  constexpr std::string_view kOperators = "\\.+*?()|[]{}^$";
  std::string literal;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size() && absl::ascii_ispunct(pattern[at + 1])) {
      ++at;
    } else if (kOperators.find(pattern[at]) != std::string_view::npos) {
      return std::nullopt;
    }
    literal += pattern[at];
  }
  return literal;
}

}  // namespace

ByteRegex::ByteRegex(const std::string& pattern) {
  if (std::optional<std::string> literal = Unquoted(pattern)) {
    literal_ = *std::move(literal);
    return;
  }
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  // A filter may have thousands, so each gets memory in proportion to its share of the filter.
  options.set_max_mem((256 << 10) + (static_cast<int64_t>(pattern.size()) << 10));
  regex_ = std::make_shared<const RE2>(pattern, options);
  if (!regex_->ok())
    Refuse(fmt::format("{} is no regular expression: {}", Quoted(pattern), regex_->error()));
}

bool ByteRegex::Matches(std::string_view bytes) const {
  return regex_ ? RE2::FullMatch({bytes.data(), bytes.size()}, *regex_) : bytes == literal_;
}

ByteRange ByteRegex::Range() const {
  constexpr int kMostBytesOfBound = 256;
  if (!regex_) return ByteRange::Single(literal_);
  // RE2 finds the range of what follows a literal prefix as if nothing came before that, which is
  // wrong at a word boundary.
  if (absl::StrContains(regex_->pattern(), "\\b") || absl::StrContains(regex_->pattern(), "\\B"))
    return {};
  std::string least;
  std::string greatest;
  if (!regex_->PossibleMatchRange(&least, &greatest, kMostBytesOfBound)) return {};
  return {least, greatest.empty() ? std::nullopt : std::optional(greatest + '\0')};
}

}  // namespace colonnade::bigtable
