#pragma once

#include <cstddef>
#include <map>
#include <stop_token>
#include <string>
#include <utility>

#include "colonnade/error.h"
#include "exec/task.h"
#include "model/pattern_matcher.h"

namespace colonnade {

// Compiles the patterns of one scan or query. A few bytes of a regexp, such as \pL{100}, can take a
// tenth of a second and megabytes, so each is compiled once, their total size is bounded, and a
// kill is noticed between them. Not thread-safe.
class PatternCompiler {
 public:
  explicit PatternCompiler(std::stop_token stop) : stop_(std::move(stop)) {}

  // Throws as PatternMatcher does, kCancelled once it is stopped, or kLimitExceeded.
  PatternMatcher Compile(const Pattern& pattern) {
    if (pattern.kind != Pattern::Kind::kRegex) return PatternMatcher(pattern);
    if (const auto known = regexps_.find(pattern.text); known != regexps_.end()) {
      return known->second;
    }
    ThrowIfStopped(stop_);
    const PatternMatcher matcher(pattern);
    instructions_ += matcher.program_size();
    if (instructions_ > kMaxInstructions) {
      throw Error(Code::kLimitExceeded,
                  "the regular expressions of the query are too large together: use fewer, or "
                  "lower their counts of repetitions");
    }
    return regexps_[pattern.text] = matcher;
  }

 private:
  static constexpr size_t kMaxInstructions = 8'000'000;  // RE2 takes 8 bytes for each.

  const std::stop_token stop_;
  std::map<std::string, PatternMatcher> regexps_;
  size_t instructions_ = 0;
};

}  // namespace colonnade
