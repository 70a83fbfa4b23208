#include "objects/key_field.h"

#include <nlohmann/json.hpp>

#include "colonnade/avro/codec.h"

namespace colonnade::objects {
namespace {

using Json = nlohmann::json;

// The attribute that tells the added field from a user's.
constexpr const char* kKeyAttribute = "colonnade.key";

// A schema may be wrapped, as in {"type": {"type": "record", ...}}.
Json& FieldsOf(Json& schema) {
  return schema["type"].is_object() ? FieldsOf(schema["type"]) : schema["fields"];
}

avro::Schema WithKeyField(const avro::Schema& plain) {
  std::string name = "_key";
  while (plain.root().FindField(name)) name += '_';
  Json schema = Json::parse(plain.text());
  FieldsOf(schema).push_back({{"name", name},
                              {"type", Json::array({"null", "long", "string"})},
                              {"default", nullptr},
                              {kKeyAttribute, true}});
  return avro::Schema::ParseWritten(schema.dump());
}

}  // namespace

KeyedSchema::KeyedSchema(const avro::Schema& plain) : plain_(plain), keyed_(WithKeyField(plain)) {}

std::optional<KeyedSchema> KeyedSchema::Of(const avro::Schema& schema) {
  if (schema.root().fields.empty()) return std::nullopt;
  Json json = Json::parse(schema.text());
  Json& fields = FieldsOf(json);
  if (!fields.back().contains(kKeyAttribute)) return std::nullopt;
  fields.erase(fields.size() - 1);
  return KeyedSchema(avro::Schema::ParseWritten(json.dump()));
}

avro::Value KeyedSchema::Join(const Key& key, const avro::Value& object) const {
  avro::Value::Items fields = avro::Resolve(object, keyed_.root()).items();
  fields.back() = avro::Within(&avro::FieldError::InField, field().name, [&] {
    return key.type() == KeyType::kInteger ? avro::Value::Of(*field().type, key.integer())
                                           : avro::Value::Of(*field().type, key.text());
  });
  return {keyed_.root(), std::move(fields)};
}

}  // namespace colonnade::objects
