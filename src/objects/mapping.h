#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/avro/schema.h"
#include "colonnade/object_query.h"
#include "colonnade/schema.h"

namespace colonnade::objects {

// Where a top-level field is kept. Without a qualifier it is *spread*: it has the whole family,
// with a cell for each entry or item.
struct Place {
  std::string family = {};
  std::optional<std::string> qualifier = {};

  bool operator==(const Place&) const = default;
};

struct Mapping {
  std::string table = {};  // Empty if it names none.
  std::optional<KeyType> key_type = {};
  std::map<std::string, Place> places = {};  // By field; it has each.
  Schema storage = {};                       // The families of those places.
};

// Reads the class of a record from a mapping of Gora's HBase or Cassandra store. Throws kBadSchema.
Mapping ParseMapping(std::string_view xml, const avro::Node& record);

// Returns the map or array that a field is, or is when it is not null, and else null.
const avro::Node* SpreadableOf(const avro::Node& type);

}  // namespace colonnade::objects
