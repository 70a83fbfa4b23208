#pragma once

#include <cstdint>
#include <string>
#include <utility>

#pragma GCC visibility push(default)

namespace colonnade {

// Which files a statement may read and write. A refusal is kNotPermitted.
struct FileAccess {
  enum class Kind : uint8_t { kNone, kBeneathRoot, kUnrestricted };

  Kind kind = Kind::kNone;
  std::string root = {};
  std::string advice = {};  // Ends the refusals of kNone.

  static FileAccess None(std::string advice = "the session allows none") {
    return {Kind::kNone, {}, std::move(advice)};
  }
  // Relative names start at `root`, and no name or symbolic link leads out of it.
  static FileAccess Beneath(std::string root) { return {Kind::kBeneathRoot, std::move(root)}; }
  static FileAccess Unrestricted() { return {Kind::kUnrestricted}; }
};

}  // namespace colonnade

#pragma GCC visibility pop
