#include "thrift/schema_structs.h"

#include <algorithm>

#include "colonnade/error.h"
#include "thrift/fields.h"
#include "thrift/packed_rows.h"

namespace colonnade::thrift {
namespace {

// Options that are all unset travel as an absent struct.
std::optional<ht::ColumnFamilyOptions> OptionsToWire(const FamilyOptions& options) {
  if (options == FamilyOptions{}) return std::nullopt;
  ht::ColumnFamilyOptions wire;
  SET_OPTIONAL(wire, max_versions, options.max_versions);
  SET_OPTIONAL(wire, ttl, options.ttl_seconds);
  SET_OPTIONAL(wire, time_order_desc, options.oldest_first);
  SET_OPTIONAL(wire, counter, options.counter);
  return wire;
}

FamilyOptions OptionsFromWire(const ht::ColumnFamilyOptions& wire) {
  return {.max_versions = GET_OPTIONAL(wire, max_versions),
          .ttl_seconds = GET_OPTIONAL(wire, ttl),
          .oldest_first = GET_OPTIONAL(wire, time_order_desc),
          .counter = GET_OPTIONAL(wire, counter)};
}

std::optional<ht::AccessGroupOptions> OptionsToWire(const GroupOptions& options) {
  if (options == GroupOptions{}) return std::nullopt;
  ht::AccessGroupOptions wire;
  SET_OPTIONAL(wire, replication, options.replication);
  SET_OPTIONAL(wire, blocksize, options.block_size);
  SET_OPTIONAL(wire, compressor, options.compressor);
  SET_OPTIONAL(wire, bloom_filter, options.bloom_filter);
  SET_OPTIONAL(wire, in_memory, options.in_memory);
  return wire;
}

GroupOptions OptionsFromWire(const ht::AccessGroupOptions& wire) {
  return {.replication = GET_OPTIONAL(wire, replication),
          .block_size = GET_OPTIONAL(wire, blocksize),
          .compressor = GET_OPTIONAL(wire, compressor),
          .bloom_filter = GET_OPTIONAL(wire, bloom_filter),
          .in_memory = GET_OPTIONAL(wire, in_memory)};
}

ht::ColumnFamilySpec FamilyToWire(const Family& family) {
  ht::ColumnFamilySpec wire;
  wire.name = family.name;
  wire.access_group = family.group;
  wire.deleted = family.dropped;
  wire.__set_generation(family.generation);
  wire.__set_id(family.id);
  wire.value_index = family.value_index;
  wire.qualifier_index = family.qualifier_index;
  SET_OPTIONAL(wire, options, OptionsToWire(family.options));
  return wire;
}

Family FamilyFromWire(const ht::ColumnFamilySpec& wire) {
  return {.name = wire.name,
          .options = OptionsFromWire(wire.options),
          .group = wire.access_group,
          .value_index = wire.value_index,
          .qualifier_index = wire.qualifier_index,
          .dropped = wire.deleted,
          .id = wire.id,
          .generation = wire.generation};
}

ht::AccessGroupSpec GroupToWire(const AccessGroup& group) {
  ht::AccessGroupSpec wire;
  wire.name = group.name;
  wire.__set_generation(group.generation);
  SET_OPTIONAL(wire, options, OptionsToWire(group.options));
  SET_OPTIONAL(wire, defaults, OptionsToWire(group.defaults));
  return wire;
}

AccessGroup GroupFromWire(const ht::AccessGroupSpec& wire) {
  return {.name = wire.name,
          .options = OptionsFromWire(wire.options),
          .defaults = OptionsFromWire(wire.defaults),
          .generation = wire.generation};
}

// The settings are all of a schema but its families and groups.
ht::Schema SettingsToWire(const Schema& schema) {
  ht::Schema wire;
  wire.__set_generation(schema.generation);
  wire.__set_version(schema.version);
  if (schema.group_commit_interval_ms != 0) {
    wire.__set_group_commit_interval(schema.group_commit_interval_ms);
  }
  SET_OPTIONAL(wire, access_group_defaults, OptionsToWire(schema.group_defaults));
  SET_OPTIONAL(wire, column_family_defaults, OptionsToWire(schema.family_defaults));
  return wire;
}

Schema SettingsFromWire(const ht::Schema& wire) {
  return {.family_defaults = OptionsFromWire(wire.column_family_defaults),
          .group_defaults = OptionsFromWire(wire.access_group_defaults),
          .version = wire.version,
          .group_commit_interval_ms = wire.group_commit_interval,
          .generation = wire.generation};
}

}  // namespace

ht::Schema ToHypertable(const Schema& schema) {
  ht::Schema wire = SettingsToWire(schema);
  for (const Family& family : schema.families) {
    wire.column_families.emplace(family.name, FamilyToWire(family));
  }
  for (const AccessGroup& group : schema.groups) {
    wire.access_groups.emplace(group.name, GroupToWire(group));
  }
  wire.__isset.column_families = !schema.families.empty();
  wire.__isset.access_groups = !schema.groups.empty();
  return wire;
}

Schema FromHypertable(const ht::Schema& wire) {
  Schema schema = SettingsFromWire(wire);
  for (const auto& [key, family] : wire.column_families) {
    schema.families.push_back(FamilyFromWire(family));
  }
  for (const auto& [key, group] : wire.access_groups) schema.groups.push_back(GroupFromWire(group));
  if (!schema.FindGroup(kDefaultGroup)) schema.groups.push_back({std::string(kDefaultGroup)});
  std::ranges::sort(schema.groups, {}, &AccessGroup::name);
  return schema;
}

rpc::OrderedSchema ToWire(const Schema& schema) {
  rpc::OrderedSchema wire;
  wire.settings = SettingsToWire(schema);
  wire.families = ConvertAll(schema.families, FamilyToWire);
  wire.groups = ConvertAll(schema.groups, GroupToWire);
  for (const Family& family : schema.families) {
    rpc::TypedColumn& column = wire.typed_columns.emplace_back();
    column.type = ToWire(family.type);
    column.not_null = family.not_null;
    column.key_position = family.key_position;
    column.field_type = ToWire(family.field.type);
    column.field_encoding = static_cast<int8_t>(family.field.encoding);
  }
  wire.is_of_families = schema.is_of_families;
  wire.change_stream_seconds = schema.change_stream_seconds;
  return wire;
}

Schema FromWire(const rpc::OrderedSchema& wire) {
  Schema schema = SettingsFromWire(wire.settings);
  schema.families = ConvertAll(wire.families, FamilyFromWire);
  schema.groups = ConvertAll(wire.groups, GroupFromWire);
  if (wire.typed_columns.size() > schema.families.size())
    throw Error(Code::kProtocolError, "a schema has more types than families");
  for (size_t at = 0; at < wire.typed_columns.size(); ++at) {
    schema.families[at].type = FromWire(wire.typed_columns[at].type);
    schema.families[at].not_null = wire.typed_columns[at].not_null;
    schema.families[at].key_position = wire.typed_columns[at].key_position;
    schema.families[at].field = {FromWire(wire.typed_columns[at].field_type),
                                 static_cast<Encoding>(wire.typed_columns[at].field_encoding)};
  }
  schema.is_of_families = wire.is_of_families;
  schema.change_stream_seconds = wire.change_stream_seconds;
  return schema;
}

}  // namespace colonnade::thrift
