#pragma once

#include <cstdint>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

// Who may do what (docs/operating.md).
namespace colonnade::server {

// What a grant allows. Each level includes those before it.
enum class Level : uint8_t { kRead, kWrite, kAdmin };

// Gives an identity a level in a namespace, and in all beneath it.
struct Grant {
  std::string identity = {};  // "*" is everyone.
  Level level = Level::kRead;
  std::string path = {};  // Canonical.
};

// Reads lines of `IDENTITY LEVEL NAMESPACE`. Throws kInvalidArgument, naming the line.
std::vector<Grant> ParseGrants(std::string_view text);

// The grants of one identity. All paths are canonical, and are those of namespaces. Thread-safe.
class Rights {
 public:
  // Takes from `all` the grants that are for this identity or for everyone.
  Rights(std::string identity, const std::vector<Grant>& all);

  const std::string& identity() const { return identity_; }

  // Takes its grants from `all` afresh. Returns whether something that was allowed no longer is.
  bool Update(const std::vector<Grant>& all);

  // Whether a grant of that level, or of a higher one, holds in the namespace.
  bool Allow(Level level, std::string_view path) const;
  // Whether the identity may know of the namespace, which is so if that is readable or on the way
  // to one that is.
  bool Reveal(std::string_view path) const;

  // Throws kNotPermitted, naming the grant that is missing, unless Allow() holds.
  void Require(Level level, std::string_view path) const;
  // Throws kNotPermitted if the identity has no grant at all.
  void RequireAny() const;

 private:
  const std::string identity_;
  mutable std::shared_mutex mutex_;
  std::vector<Grant> grants_;
};

}  // namespace colonnade::server
