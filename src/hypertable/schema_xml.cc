#include "hypertable/schema_xml.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <pugixml.hpp>
#include <span>
#include <sstream>
#include <utility>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::hypertable {
namespace {

using pugi::xml_node;

template <class Value>
void Add(xml_node parent, const char* name, const Value& value) {
  parent.append_child(name).text() = fmt::format("{}", value).c_str();
}

template <class Value>
void Add(xml_node parent, const char* name, const std::optional<Value>& value) {
  if (value) Add(parent, name, *value);
}

// Hypertable writes an empty container on two lines, and scripts compare the text.
void KeepOpen(xml_node container) {
  if (!container.first_child().empty()) return;
  std::string text = "\n";
  for (xml_node above = container.parent(); above != container.root(); above = above.parent()) {
    text += "  ";
  }
  container.text() = text.c_str();
}

void AddOptions(xml_node parent, const char* name, const GroupOptions& options) {
  const xml_node node = parent.append_child(name);
  Add(node, "Replication", options.replication);
  Add(node, "BlockSize", options.block_size);
  Add(node, "Compressor", options.compressor);
  Add(node, "BloomFilter", options.bloom_filter);
  Add(node, "InMemory", options.in_memory);
  KeepOpen(node);
}

void AddOptions(xml_node parent, const char* name, const FamilyOptions& options) {
  const xml_node node = parent.append_child(name);
  Add(node, "MaxVersions", options.max_versions);
  Add(node, "TTL", options.ttl_seconds);
  if (options.oldest_first) Add(node, "TimeOrder", *options.oldest_first ? "desc" : "asc");
  Add(node, "Counter", options.counter);
  KeepOpen(node);
}

void AddFamily(xml_node parent, const Family& family, bool with_ids) {
  xml_node node = parent.append_child("ColumnFamily");
  if (with_ids) {
    node.append_attribute("id") = family.id;
    Add(node, "Generation", family.generation);
  }
  Add(node, "Name", family.name);
  Add(node, "AccessGroup", family.group);
  Add(node, "Deleted", family.dropped);
  if (family.value_index) Add(node, "Index", true);
  if (family.qualifier_index) Add(node, "QualifierIndex", true);
  AddOptions(node, "Options", family.options);
}

// An element or an attribute. Input may use either for a setting, in any letter case.
class Setting {
 public:
  explicit Setting(xml_node element)
      : element_(element), name_(element.name()), text_(element.child_value()) {}
  explicit Setting(pugi::xml_attribute attribute)
      : name_(attribute.name()), text_(attribute.value()) {}

  // Calls `read` for each attribute and child. It returns whether it knows the setting.
  template <class Reader>
  bool ReadEach(Reader read) const {
    const auto visit = [&](const Setting& setting) {
      if (!read(setting)) setting.Fail(fmt::format("is not known in <{}>", name_));
    };
    for (const pugi::xml_attribute attribute : element_.attributes()) visit(Setting(attribute));
    for (const xml_node child : element_.children()) {
      if (child.type() == pugi::node_element) visit(Setting(child));
    }
    return true;
  }

  bool Is(std::string_view name) const { return EqualsIgnoringCase(name_, name); }

  // Returns whether this is the named setting, and if so stores its value.
  template <class Value>
  bool Read(std::string_view name, Value& value) const {
    if (Is(name)) Convert(value);
    return Is(name);
  }

  [[noreturn]] void Fail(std::string_view problem) const {
    throw Error(Code::kSchemaParseError, fmt::format("{} {}", Quoted(name_), problem));
  }

 private:
  void Convert(std::string& value) const { value = text_; }
  void Convert(bool& value) const {
    if (!absl::SimpleAtob(std::string(text_), &value)) Fail("must be true or false");
  }
  template <std::integral Integer>
  void Convert(Integer& value) const {
    const std::optional<int64_t> number = ParseInteger(text_);
    if (!number || !std::in_range<Integer>(*number)) {
      Fail(fmt::format("must be a whole number in range, not {}", Quoted(text_)));
    }
    value = static_cast<Integer>(*number);
  }
  template <class Value>
  void Convert(std::optional<Value>& value) const {
    Convert(value.emplace());
  }

  xml_node element_;
  std::string_view name_;
  std::string_view text_;
};

bool ReadOption(const Setting& setting, GroupOptions& options) {
  return setting.Read("Replication", options.replication) ||
         setting.Read("BlockSize", options.block_size) ||
         setting.Read("blksz", options.block_size) ||
         setting.Read("Compressor", options.compressor) ||
         setting.Read("BloomFilter", options.bloom_filter) ||
         setting.Read("InMemory", options.in_memory);
}

bool ReadOption(const Setting& setting, FamilyOptions& options) {
  if (std::string order; setting.Read("TimeOrder", order)) {
    absl::AsciiStrToLower(&order);
    if (order != "asc" && order != "desc") setting.Fail("must be asc or desc");
    options.oldest_first = order == "desc";
    return true;
  }
  return setting.Read("MaxVersions", options.max_versions) ||
         setting.Read("TTL", options.ttl_seconds) || setting.Read("Counter", options.counter);
}

template <class Options>
bool ReadOptions(const Setting& container, std::string_view name, Options& options) {
  return container.Is(name) &&
         container.ReadEach([&](const Setting& setting) { return ReadOption(setting, options); });
}

bool ReadFamily(const Setting& element, Family& family) {
  return element.ReadEach([&](const Setting& setting) {
    return setting.Read("id", family.id) || setting.Read("Generation", family.generation) ||
           setting.Read("Name", family.name) || setting.Read("AccessGroup", family.group) ||
           setting.Read("Deleted", family.dropped) || setting.Read("Index", family.value_index) ||
           setting.Read("QualifierIndex", family.qualifier_index) ||
           ReadOptions(setting, "Options", family.options) || ReadOption(setting, family.options);
  });
}

bool ReadGroup(const Setting& element, Schema& schema) {
  AccessGroup& group = schema.groups.emplace_back();
  const size_t earlier_families = schema.families.size();
  element.ReadEach([&](const Setting& setting) {
    return setting.Read("name", group.name) || setting.Read("Generation", group.generation) ||
           ReadOptions(setting, "Options", group.options) || ReadOption(setting, group.options) ||
           ReadOptions(setting, "ColumnFamilyDefaults", group.defaults) ||
           setting.Read("counter", group.defaults.counter) ||
           (setting.Is("ColumnFamily") && ReadFamily(setting, schema.families.emplace_back()));
  });
  for (Family& family : std::span(schema.families).subspan(earlier_families)) {
    family.group = group.name;
  }
  return true;
}

}  // namespace

std::string SchemaToXml(const Schema& schema, bool with_ids) {
  pugi::xml_document document;
  xml_node root = document.append_child("Schema");
  if (schema.version != 0) root.append_attribute("version") = schema.version;
  if (with_ids) Add(root, "Generation", schema.generation);
  if (schema.group_commit_interval_ms > 0) {
    Add(root, "GroupCommitInterval", schema.group_commit_interval_ms);
  }
  AddOptions(root, "AccessGroupDefaults", schema.group_defaults);
  AddOptions(root, "ColumnFamilyDefaults", schema.family_defaults);
  for (const AccessGroup& group : schema.groups) {
    xml_node node = root.append_child("AccessGroup");
    node.append_attribute("name") = group.name.c_str();
    if (with_ids) Add(node, "Generation", group.generation);
    AddOptions(node, "Options", group.options);
    AddOptions(node, "ColumnFamilyDefaults", group.defaults);
    for (const Family& family : schema.families) {
      if (family.group == group.name) AddFamily(node, family, with_ids);
    }
  }
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return std::move(text).str();
}

Schema SchemaFromXml(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!parsed) {
    throw Error(Code::kSchemaParseError,
                fmt::format("bad XML at byte {}: {}", parsed.offset, parsed.description()));
  }
  const Setting root(document.document_element());
  if (!root.Is("Schema")) root.Fail("is the root element, which must be <Schema>");
  Schema schema;
  root.ReadEach([&](const Setting& setting) {
    return setting.Read("version", schema.version) ||
           setting.Read("Generation", schema.generation) ||
           setting.Read("GroupCommitInterval", schema.group_commit_interval_ms) ||
           setting.Read("group_commit_interval", schema.group_commit_interval_ms) ||
           setting.Read("compressor", schema.group_defaults.compressor) ||
           ReadOptions(setting, "AccessGroupDefaults", schema.group_defaults) ||
           ReadOptions(setting, "ColumnFamilyDefaults", schema.family_defaults) ||
           (setting.Is("AccessGroup") && ReadGroup(setting, schema));
  });
  return schema;
}

}  // namespace colonnade::hypertable
