#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/objects.h"
#include "objects/mapping.h"

namespace colonnade::objects {

// The family of the cell that keeps an object in being when it has no other. No valid name of a
// field has "-".
inline constexpr std::string_view kMarkerFamily = "object-marker";
// Ends the qualifier of a *companion*: the cell that names the branch of a union.
inline constexpr std::string_view kCompanionSuffix = "_UnionIndex";

struct Version {
  avro::Schema schema;
  std::string mapping = {};        // As it was given.
  std::vector<Place> places = {};  // By field. A field keeps its place, and no other ever gets it.
  // Whether the first release registered it, which took a union's default for its first branch.
  bool has_first_branch_defaults = false;
};

// All that a store has been defined with.
struct History {
  std::string table = {};  // Its path.
  std::optional<KeyType> key_type = {};
  std::vector<Version> versions = {};
  Schema storage = {};  // What the table must have.

  // Returns the position of the definition's version, which is added if it is new. Throws
  // kBadSchema, and may then have changed.
  size_t Define(const std::string& store, const Definition& definition);
  // Throws kBadSchema if the store has another.
  void SetKeyType(KeyType type);

  // As docs/format.md has it.
  std::string Encode() const;
  static History Decode(std::string_view bytes);
};

// Whether the field is a union of an array or a map and then null, with the default null.
bool DefaultsToLaterNull(const avro::Field& field);

}  // namespace colonnade::objects
