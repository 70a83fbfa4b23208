#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "protocols/bigtable/byte_range.h"

namespace re2 {
class RE2;
}

namespace colonnade::bigtable {

// A regular expression as Bigtable means it: RE2's, over bytes, and matching a whole string.
class ByteRegex {
 public:
  // Throws kInvalidArgument.
  explicit ByteRegex(const std::string& pattern);

  bool Matches(std::string_view bytes) const;
  // Whether it matches all of Range(), which then is one string.
  bool is_literal() const { return !regex_; }
  // Returns a range that has every string which it matches.
  ByteRange Range() const;

 private:
  // Clients ask for one family or column by a quoted name, which is not worth compiling.
  std::string literal_;
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace colonnade::bigtable
