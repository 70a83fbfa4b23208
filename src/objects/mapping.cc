#include "objects/mapping.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::objects {
namespace {

[[noreturn]] void Refuse(std::string_view problem) {
  throw Error(Code::kBadSchema, fmt::format("the mapping {}", problem));
}

std::string Text(const pugi::xml_node& element, const char* attribute) {
  return std::string(Trimmed(element.attribute(attribute).value()));
}

std::optional<int32_t> Count(const pugi::xml_node& element, const char* attribute) {
  if (!element.attribute(attribute)) return std::nullopt;
  const int64_t number = ParseInteger(Text(element, attribute)).value_or(-1);
  if (number < 0 || number > INT32_MAX) {
    Refuse(fmt::format("gives {} the value {}, which is no count", attribute,
                       Quoted(Text(element, attribute))));
  }
  return static_cast<int32_t>(number);
}

// Translates the value of an attribute, if it is there.
std::optional<std::string> Choice(const pugi::xml_node& element, const char* attribute,
                                  const std::map<std::string, std::string>& ours) {
  if (!element.attribute(attribute)) return std::nullopt;
  const auto known = ours.find(absl::AsciiStrToUpper(Text(element, attribute)));
  if (known == ours.end()) {
    Refuse(
        fmt::format("gives {} the unknown value {}", attribute, Quoted(Text(element, attribute))));
  }
  return known->second;
}

pugi::xml_node FindClass(const pugi::xml_node& root, const avro::Node& record) {
  std::string names;
  pugi::xml_node namesake;
  for (const pugi::xml_node& element : root.children("class")) {
    const std::string name = Text(element, "name");
    if (name == record.name) return element;
    if (name.substr(name.rfind('.') + 1) == record.short_name()) namesake = element;
    names.append(names.empty() ? "; it has " : ", ").append(Quoted(name));
  }
  if (!namesake) Refuse(fmt::format("has no class {}{}", record.name, names));
  return namesake;
}

std::optional<KeyType> KeyTypeOf(const std::string& java_class) {
  const std::string name = absl::AsciiStrToLower(java_class.substr(java_class.rfind('.') + 1));
  if (name.empty()) return std::nullopt;
  if (name == "string" || name == "utf8") return KeyType::kString;
  if (name == "long" || name == "integer" || name == "int") return KeyType::kInteger;
  Refuse(fmt::format("has the keyClass {}, which is none of String, Integer and Long",
                     Quoted(java_class)));
}

// A family that is stored in a way of its own gets an access group.
void AddFamily(const std::string& name, const pugi::xml_node& declared, int32_t ttl,
               Schema& storage) {
  if (storage.FindFamily(name) != nullptr) return;
  Family& family = storage.families.emplace_back(
      Family{name, {.max_versions = Count(declared, "maxVersions").value_or(1)}});
  if (ttl != 0) family.options.ttl_seconds = ttl;
  GroupOptions options{.block_size = Count(declared, "blockSize"),
                       .compressor = Choice(declared, "compression",
                                            {{"NONE", "none"},
                                             {"GZ", "zlib"},
                                             {"SNAPPY", "snappy"},
                                             {"LZO", "lzo"},
                                             {"LZ4", "lzo"},
                                             {"ZSTD", "bmz"}}),
                       .bloom_filter = Choice(declared, "bloomFilter",
                                              {{"NONE", "none"},
                                               {"FALSE", "none"},
                                               {"TRUE", "rows"},
                                               {"ROW", "rows"},
                                               {"ROWCOL", "rows+cols"}})};
  if (declared.attribute("inMemory").as_bool()) options.in_memory = true;
  if (options == GroupOptions()) return;
  family.group = name;
  storage.groups.push_back({name, options});
}

void AddField(const pugi::xml_node& element, const pugi::xml_node& table, const avro::Node& record,
              Mapping& mapping) {
  const std::string name = Text(element, "name");
  const std::optional<size_t> at = record.FindField(name);
  if (!at) Refuse(fmt::format("has the field {}, which {} lacks", Quoted(name), record.name));
  Place place{Text(element, "family")};
  if (place.family.empty() || place.family.find(':') != std::string::npos) {
    Refuse(fmt::format("must give the field {} a family, without ':'", name));
  }
  if (element.attribute("qualifier") || SpreadableOf(*record.fields[*at].type) == nullptr) {
    place.qualifier = element.attribute("qualifier").value();
  }

  // A TTL belongs to a family, so a field that has another than its neighbours gets one of its own.
  const pugi::xml_node declared =
      table.find_child_by_attribute("family", "name", place.family.c_str());
  const int32_t usual_ttl = Count(declared, "timeToLive").value_or(0);
  const int32_t ttl = Count(element, "ttl").value_or(usual_ttl);
  const auto differs = [&](const pugi::xml_node& other) {
    return Text(other, "family") == place.family && Count(other, "ttl").value_or(usual_ttl) != ttl;
  };
  if (ttl != usual_ttl && element.parent().find_child(differs)) {
    place.family += fmt::format("-ttl{}", ttl);
  }
  AddFamily(place.family, declared, ttl, mapping.storage);
  if (!mapping.places.emplace(name, place).second) {
    Refuse(fmt::format("has the field {} twice", name));
  }
}

}  // namespace

const avro::Node* SpreadableOf(const avro::Node& type) {
  const std::vector<const avro::Node*> branches = type.alternatives_but_null();
  return branches.size() == 1 && branches[0]->items != nullptr ? branches[0] : nullptr;
}

Mapping ParseMapping(std::string_view xml, const avro::Node& record) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(xml.data(), xml.size()); !parsed) {
    Refuse(fmt::format("is not XML: {}, at byte {}", parsed.description(), parsed.offset));
  }
  const pugi::xml_node root = document.document_element();
  const pugi::xml_node mapped = FindClass(root, record);
  const char* const container = mapped.attribute("keyspace") ? "keyspace" : "table";
  Mapping mapping{Text(mapped, container), KeyTypeOf(Text(mapped, "keyClass"))};
  const pugi::xml_node table =
      root.find_child_by_attribute(container, "name", mapping.table.c_str());
  for (const pugi::xml_node& field : mapped.children("field")) {
    AddField(field, table, record, mapping);
  }
  for (const avro::Field& field : record.fields) {
    if (!mapping.places.contains(field.name)) Refuse(fmt::format("lacks the field {}", field.name));
  }
  return mapping;
}

}  // namespace colonnade::objects
