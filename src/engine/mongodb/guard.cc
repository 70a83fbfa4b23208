#include "engine/mongodb/guard.h"

#include <unistd.h>

#include <random>

#include "engine/mongodb/keys.h"
#include "model/ordered_bytes.h"

namespace colonnade::mongo {

Guard Guard::In(const Element& document) {
  if (!document["d"].exists()) return {};
  return {.drawn = document["d"].integer(),
          .bound = document["b"].integer(),
          .sequence = document["s"].integer(),
          .has_markers = document["m"].integer() != 0,
          .stamp = document["n"].integer()};
}

Document Guard::Fields() const {
  Document fields{{"d", drawn}, {"b", bound}, {"n", NewStamp()}};
  if (sequence != 0) fields.Add("s", sequence);
  if (has_markers) fields.Add("m", true);
  return fields;
}

// A child of fork() inherits the generator, and must not repeat its parent's numbers.
int64_t NewStamp() {
  thread_local std::mt19937_64 random(uint64_t{std::random_device()()} << 32 |
                                      std::random_device()());
  return static_cast<int64_t>(random() ^ static_cast<uint64_t>(getpid()));
}

std::string HeadOf(std::string_view row) { return EncodePart(row) + '\0'; }

std::string IdOfName(std::string_view name) {
  constexpr size_t kMostBytes = 256;
  return std::string(kAboveKeys) + IdOf(name.substr(0, kMostBytes));
}

}  // namespace colonnade::mongo
