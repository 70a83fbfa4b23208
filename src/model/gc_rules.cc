#include "model/gc_rules.h"

#include <algorithm>
#include <utility>

namespace colonnade {

std::vector<GcRule> Simplified(std::vector<GcRule> rules) {
  std::ranges::sort(rules, {},
                    [](const GcRule& rule) { return std::pair(rule.keep, rule.age_microseconds); });
  std::vector<GcRule> needed;
  for (const GcRule& rule : rules) {
    if (needed.empty() || rule.age_microseconds < needed.back().age_microseconds)
      needed.push_back(rule);
  }
  return needed;
}

std::vector<GcRule> GcRulesOf(const Family& family) {
  std::vector<GcRule> rules = family.gc_rules;
  if (const int32_t versions = family.options.max_versions.value_or(0); versions != 0)
    rules.push_back({.keep = versions});
  if (const int64_t seconds = family.options.ttl_seconds.value_or(0); seconds != 0)
    rules.push_back({.age_microseconds = seconds * 1'000'000});
  return Simplified(std::move(rules));
}

bool CollectAllOf(std::span<const GcRule> rules, std::span<const GcRule> others) {
  return std::ranges::all_of(others, [rules](const GcRule& other) {
    return std::ranges::any_of(rules, [&other](const GcRule& rule) {
      return rule.keep <= other.keep && rule.age_microseconds <= other.age_microseconds;
    });
  });
}

int64_t AgeNanoseconds(const GcRule& rule) {
  return std::min(rule.age_microseconds, INT64_MAX / 1000) * 1000;
}

int64_t TtlOf(const Family& family) {
  const std::vector<GcRule> rules = GcRulesOf(family);
  return !rules.empty() && rules.front().keep == 0 ? AgeNanoseconds(rules.front()) : 0;
}

int32_t MaxVersionsOf(const Family& family) {
  const std::vector<GcRule> rules = GcRulesOf(family);
  return !rules.empty() && rules.back().age_microseconds == 0 ? rules.back().keep : 0;
}

}  // namespace colonnade
