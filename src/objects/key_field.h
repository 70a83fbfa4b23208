#pragma once

#include <optional>
#include <string>

#include "colonnade/objects.h"

// A file holds records, and no keys. Where no field of a store's objects repeats their keys, an
// export adds one that does, and an import takes it away again.
namespace colonnade::objects {

// A schema with such a field. It is the last, and may be null, since the record may contain itself.
class KeyedSchema {
 public:
  // Adds the field to a store's schema. Its name is "_key", with more underscores if that is taken.
  explicit KeyedSchema(const avro::Schema& plain);
  // Recognizes a schema to which the field has been added.
  static std::optional<KeyedSchema> Of(const avro::Schema& schema);

  const avro::Schema& plain() const { return plain_; }
  const avro::Schema& keyed() const { return keyed_; }
  const avro::Field& field() const { return keyed_.root().fields.back(); }

  // Returns an object of the plain schema as one of the keyed schema. Throws kBadValue if the key
  // is not UTF-8.
  avro::Value Join(const Key& key, const avro::Value& object) const;

 private:
  avro::Schema plain_;
  avro::Schema keyed_;
};

}  // namespace colonnade::objects
