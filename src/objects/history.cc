#include "objects/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::objects {
namespace {

using Json = nlohmann::json;

constexpr int kNewestEncoding = 2;
// Takes the fields that find no family of their own.
constexpr std::string_view kOverflowFamily = "more-fields";

[[noreturn]] void Refuse(const avro::Field& field, std::string problem) {
  throw avro::FieldError(Code::kBadSchema, std::move(problem), field.name);
}

// The schema of a file may give a field any name.
bool CanNameFamily(std::string_view name) {
  constexpr size_t kMaxBytes = 200;
  const auto is_special = [](char c) { return c == ':' || static_cast<uint8_t>(c) < ' '; };
  return name.size() <= kMaxBytes && !name.starts_with('!') && name != kMarkerFamily &&
         name != kOverflowFamily && std::ranges::none_of(name, is_special);
}

bool Collide(const Place& a, const Place& b) {
  if (a.family != b.family) return false;
  if (!a.qualifier || !b.qualifier) return true;
  const std::string suffix(kCompanionSuffix);
  return a.qualifier == b.qualifier || *a.qualifier + suffix == b.qualifier ||
         *b.qualifier + suffix == a.qualifier;
}

// Finds the places of a new version's fields.
class Placer {
 public:
  Placer(History& history, const avro::Node& record, const std::optional<Mapping>& mapping)
      : history_(history), record_(record), mapping_(mapping) {
    for (const Version& version : history.versions) {
      for (size_t at = 0; at < version.places.size(); ++at) {
        taken_.emplace_back(version.places[at], version.schema.root().fields[at].name);
      }
    }
  }

  Place PlaceOf(const avro::Field& field) {
    if (const std::optional<Place> kept = Kept(field)) {
      if (mapping_ && mapping_->places.at(field.name) != kept) {
        Refuse(field, "the mapping moves it to another column");
      }
      if (!kept->qualifier && SpreadableOf(*field.type) == nullptr) {
        Refuse(field, "it is spread over a family, so it can gain no branch but null");
      }
      return *kept;
    }
    Place place = mapping_ ? mapping_->places.at(field.name) : Derived(field);
    if (place.family == kMarkerFamily) Refuse(field, "its family is reserved");
    for (const auto& [other, owner] : taken_) {
      if (Collide(place, other)) {
        Refuse(field, fmt::format("its column in the family {} is, or was, that of the field {}",
                                  Quoted(place.family), owner));
      }
    }
    taken_.emplace_back(place, field.name);
    AddFamily(place.family);
    return place;
  }

 private:
  std::optional<Place> Kept(const avro::Field& field) const {
    if (history_.versions.empty()) return std::nullopt;
    const Version& last = history_.versions.back();
    const std::optional<size_t> at = avro::ResolveField(last.schema.root(), record_, field);
    return at ? std::optional(last.places[*at]) : std::nullopt;
  }

  Place Derived(const avro::Field& field) const {
    constexpr size_t kFamiliesForFields = 200;  // Some are left for later versions' mappings.
    const std::string suffix = fmt::format("-v{}", history_.versions.size() + 1);
    if (history_.storage.families.size() >= kFamiliesForFields || !CanNameFamily(field.name)) {
      return {std::string(kOverflowFamily), field.name + suffix};
    }
    const avro::Node* const container = SpreadableOf(*field.type);
    Place place{history_.storage.FindFamily(field.name) == nullptr ? field.name
                                                                   : field.name + suffix};
    if (container == nullptr || container->type != avro::Type::kMap) place.qualifier = "";
    return place;
  }

  void AddFamily(const std::string& name) {
    Schema& storage = history_.storage;
    if (storage.FindFamily(name) != nullptr) return;
    storage.families.push_back(mapping_ ? *mapping_->storage.FindFamily(name)
                                        : Family{name, {.max_versions = 1}});
    if (!storage.families.back().group.empty()) {
      storage.groups.push_back(*mapping_->storage.FindGroup(name));
    }
  }

  History& history_;
  const avro::Node& record_;
  const std::optional<Mapping>& mapping_;
  std::vector<std::pair<Place, std::string>> taken_;  // With the names of their fields.
};

template <class Value>
Json OrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Value>
void Read(const Json& json, std::optional<Value>& value) {
  if (!json.is_null()) value = json.get<Value>();
}

}  // namespace

size_t History::Define(const std::string& store, const Definition& definition) {
  const avro::Node& record = definition.schema.root();
  if (record.type != avro::Type::kRecord) {
    throw Error(Code::kBadSchema,
                "a store holds records, and this schema is of " + avro::Described(record));
  }
  std::optional<Mapping> mapping;
  if (!definition.mapping.empty()) mapping = ParseMapping(definition.mapping, record);
  for (const std::optional<KeyType>& type :
       {definition.key_type, mapping ? mapping->key_type : std::nullopt}) {
    if (type) SetKeyType(*type);
  }
  const std::string named =
      mapping && !mapping->table.empty() ? JoinPath(ParentPath(store), mapping->table) : "";
  if (table.empty()) table = named.empty() ? store : named;
  if (!named.empty() && named != table) {
    throw Error(Code::kBadSchema,
                fmt::format("the mapping names another table than the store's, {}", Quoted(table)));
  }

  const size_t known =
      std::ranges::find(versions, definition.schema, &Version::schema) - versions.begin();
  if (known != versions.size()) {
    for (size_t at = 0; mapping && at < record.fields.size(); ++at) {
      if (mapping->places.at(record.fields[at].name) != versions[known].places[at]) {
        Refuse(record.fields[at], "the mapping moves it to another column");
      }
    }
    return known;
  }
  for (size_t at = versions.size(); at-- > 0;) {
    try {
      avro::CheckResolvable(versions[at].schema.root(), record, avro::TimeUnits::kSame);
    } catch (const avro::FieldError& error) {
      throw Error(error.code(),
                  fmt::format("the schema cannot read version {}: {}", at + 1, error.detail()));
    }
  }
  avro::Value::Initial(record);  // Refuses a record that must hold itself.
  Version added{definition.schema, definition.mapping};
  Placer placer(*this, record, mapping);
  for (const avro::Field& field : record.fields) added.places.push_back(placer.PlaceOf(field));
  if (versions.empty()) {
    storage.families.push_back({std::string(kMarkerFamily), {.max_versions = 1}});
  }
  versions.push_back(std::move(added));
  return known;
}

void History::SetKeyType(KeyType type) {
  if (key_type && key_type != type) {
    throw Error(Code::kBadSchema,
                fmt::format("the store's keys are {}", key_type == KeyType::kString
                                                           ? "strings, not integers"
                                                           : "integers, not strings"));
  }
  key_type = type;
}

bool DefaultsToLaterNull(const avro::Field& field) {
  return field.default_value && field.default_value->is_null() &&
         field.type->alternatives()[0]->items != nullptr;
}

std::string History::Encode() const {
  // The first release would read such a null as empty, so it must refuse the store.
  const bool needs_encoding_2 = std::ranges::any_of(versions, [](const auto& version) {
    return !version.has_first_branch_defaults &&
           std::ranges::any_of(version.schema.root().fields, DefaultsToLaterNull);
  });
  Json json = {{"encoding", needs_encoding_2 ? 2 : 1},
               {"table", table},
               {"key_type", OrNull(key_type)},
               {"groups", Json::array()}};
  for (const Version& version : versions) {
    Json places = Json::array();
    for (const Place& place : version.places) {
      places.push_back(Json::array({place.family, OrNull(place.qualifier)}));
    }
    json["versions"].push_back(
        {{"schema", version.schema.text()}, {"mapping", version.mapping}, {"places", places}});
    if (!version.has_first_branch_defaults) json["versions"].back()["avro"] = "1.12";
  }
  for (const Family& family : storage.families) {
    json["families"].push_back(
        Json::array({family.name, family.group, OrNull(family.options.max_versions),
                     OrNull(family.options.ttl_seconds)}));
  }
  for (const AccessGroup& group : storage.groups) {
    const GroupOptions& options = group.options;
    json["groups"].push_back(
        Json::array({group.name, OrNull(options.block_size), OrNull(options.compressor),
                     OrNull(options.bloom_filter), OrNull(options.in_memory)}));
  }
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

History History::Decode(std::string_view bytes) try {
  const Json json = Json::from_cbor(bytes);
  if (json.at("encoding") > kNewestEncoding) {
    throw Error(Code::kNewerFormat, "a later release has defined the store");
  }
  History history{json.at("table")};
  Read(json.at("key_type"), history.key_type);
  for (const Json& stored : json.at("versions")) {
    Version& version = history.versions.emplace_back(Version{
        avro::Schema::ParseWritten(stored.at("schema").get<std::string>()), stored.at("mapping")});
    version.has_first_branch_defaults = !stored.contains("avro");
    for (const Json& place : stored.at("places")) {
      Read(place.at(1), version.places.emplace_back(Place{place.at(0)}).qualifier);
    }
  }
  for (const Json& stored : json.at("families")) {
    FamilyOptions& options =
        history.storage.families.emplace_back(Family{.name = stored.at(0), .group = stored.at(1)})
            .options;
    Read(stored.at(2), options.max_versions);
    Read(stored.at(3), options.ttl_seconds);
  }
  for (const Json& stored : json.at("groups")) {
    GroupOptions& options = history.storage.groups.emplace_back(AccessGroup{stored.at(0)}).options;
    Read(stored.at(1), options.block_size);
    Read(stored.at(2), options.compressor);
    Read(stored.at(3), options.bloom_filter);
    Read(stored.at(4), options.in_memory);
  }
  return history;
} catch (const Json::exception& error) {
  throw Error(Code::kCorruption,
              fmt::format("a store's definition cannot be read: {}", error.what()));
}

}  // namespace colonnade::objects
