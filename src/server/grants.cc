#include "server/grants.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <mutex>
#include <sstream>

#include "colonnade/error.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::server {
namespace {

constexpr std::array<std::string_view, 3> kLevelNames = {"read", "write", "admin"};

bool IsWithin(std::string_view path, std::string_view top) {
  return top == "/" || (ConsumePrefix(path, top) && (path.empty() || path.starts_with('/')));
}

bool AnyAllows(const std::vector<Grant>& grants, Level level, std::string_view path) {
  return std::ranges::any_of(grants, [&](const Grant& grant) {
    return grant.level >= level && IsWithin(path, grant.path);
  });
}

std::vector<std::string> WordsOf(const std::string& line) {
  std::istringstream in(line);
  std::vector<std::string> words;
  for (std::string word; (in >> std::ws).peek() != '#' && in >> std::quoted(word);) {
    words.push_back(word);
  }
  return words;
}

}  // namespace

std::vector<Grant> ParseGrants(std::string_view text) {
  ConsumePrefix(text, kByteOrderMark);
  std::istringstream lines{std::string(text)};
  std::vector<Grant> grants;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (Trimmed(line).empty() || Trimmed(line).starts_with('#')) continue;
    const std::vector<std::string> words = WordsOf(line);
    const auto* const level = std::ranges::find_if(kLevelNames, [&](std::string_view name) {
      return words.size() == 3 && EqualsIgnoringCase(words[1], name);
    });
    if (level == kLevelNames.end() || words[0].empty() || !words[2].starts_with('/')) {
      throw Error(Code::kInvalidArgument,
                  fmt::format("line {} of the grants is {}, not NAME read|write|admin /NAMESPACE "
                              "(a name with spaces goes in double quotes)",
                              number, Quoted(Trimmed(line))));
    }
    grants.push_back(
        {words[0], static_cast<Level>(level - kLevelNames.begin()), CanonicalPath(words[2])});
  }
  return grants;
}

Rights::Rights(std::string identity, const std::vector<Grant>& all)
    : identity_(std::move(identity)) {
  Update(all);
}

bool Rights::Update(const std::vector<Grant>& all) {
  std::vector<Grant> own;
  for (const Grant& grant : all) {
    if (grant.identity == identity_ || grant.identity == "*") own.push_back(grant);
  }
  const std::lock_guard lock(mutex_);
  const bool has_lost = std::ranges::any_of(
      grants_, [&own](const Grant& old) { return !AnyAllows(own, old.level, old.path); });
  grants_ = std::move(own);
  return has_lost;
}

bool Rights::Allow(Level level, std::string_view path) const {
  const std::shared_lock lock(mutex_);
  return AnyAllows(grants_, level, path);
}

bool Rights::Reveal(std::string_view path) const {
  const std::shared_lock lock(mutex_);
  return std::ranges::any_of(grants_, [&](const Grant& grant) {
    return IsWithin(path, grant.path) || IsWithin(grant.path, path);
  });
}

void Rights::Require(Level level, std::string_view path) const {
  if (Allow(level, path)) return;
  throw Error(Code::kNotPermitted,
              fmt::format("{} lacks the {} grant on {}", Quoted(identity_),
                          kLevelNames.at(static_cast<size_t>(level)), Quoted(path)));
}

void Rights::RequireAny() const {
  const std::shared_lock lock(mutex_);
  if (grants_.empty())
    throw Error(Code::kNotPermitted, fmt::format("{} has no grant", Quoted(identity_)));
}

}  // namespace colonnade::server
