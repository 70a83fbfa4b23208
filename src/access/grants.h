#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Who may do what (docs/operating.md).
namespace colonnade::access {

// Each includes those before it.
enum class Level : uint8_t { kRead, kWrite, kAdmin };

// It holds in the namespace, and in all beneath it.
struct Grant {
  std::string identity = {};  // "*" is everyone.
  Level level = Level::kRead;
  std::string path = {};  // Canonical.
};

// Reads lines of `IDENTITY LEVEL NAMESPACE`. Throws kInvalidArgument, naming the line.
std::vector<Grant> ParseGrants(std::string_view text);

// The grants of one identity. All paths are canonical, and are those of namespaces.
class Rights {
 public:
  Rights(std::string identity, const std::vector<Grant>& all);

  const std::string& identity() const { return identity_; }
  bool empty() const { return grants_.empty(); }

  bool Allow(Level level, std::string_view path) const;
  // Whether it may know of the namespace: that is readable, or on the way to one that is.
  bool Reveal(std::string_view path) const;

  // These throw kNotPermitted, naming the grant that is missing.
  void Require(Level level, std::string_view path) const;
  void RequireAny() const;

 private:
  std::string identity_;
  std::vector<Grant> grants_;
};

}  // namespace colonnade::access
