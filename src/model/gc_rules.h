#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "colonnade/schema.h"

namespace colonnade {

// Returns the rules without those that another makes needless, by rising `keep` and falling age. So
// two lists that collect the same versions become equal.
std::vector<GcRule> Simplified(std::vector<GcRule> rules);

// Returns all that limits the versions of a family, simplified: its rules, its TTL and its
// `max_versions`.
std::vector<GcRule> GcRulesOf(const Family& family);

// Returns whether `rules` collect every version that `others` do.
bool CollectAllOf(std::span<const GcRule> rules, std::span<const GcRule> others);

// Returns the age in nanoseconds, or the greatest there is.
int64_t AgeNanoseconds(const GcRule& rule);

// Returns the nanoseconds after which even the newest version of a column is gone, or 0 for never.
int64_t TtlOf(const Family& family);

// Returns the most versions that a column has however young they are, or 0 for any number.
int32_t MaxVersionsOf(const Family& family);

}  // namespace colonnade
