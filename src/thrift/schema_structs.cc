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

rpc::FamilyExtras ExtrasToWire(const Family& family) {
  rpc::FamilyExtras wire;
  wire.type = ToWire(family.type);
  wire.not_null = family.not_null;
  wire.key_position = family.key_position;
  wire.field_type = ToWire(family.field.type);
  wire.field_encoding = static_cast<int8_t>(family.field.encoding);
  for (const GcRule& rule : family.gc_rules) {
    rpc::GcRule& sent = wire.gc_rules.emplace_back();
    sent.keep = rule.keep;
    sent.age_microseconds = rule.age_microseconds;
  }
  wire.aggregate = static_cast<int8_t>(family.aggregate);
  wire.annotation = family.annotation;
  wire.id_epoch = family.id_epoch;
  return wire;
}

void AddExtras(const rpc::FamilyExtras& wire, Family& family) {
  family.type = FromWire(wire.type);
  family.not_null = wire.not_null;
  family.key_position = wire.key_position;
  family.field = {FromWire(wire.field_type), static_cast<Encoding>(wire.field_encoding)};
  for (const rpc::GcRule& rule : wire.gc_rules)
    family.gc_rules.push_back({rule.keep, rule.age_microseconds});
  family.aggregate = static_cast<Aggregate>(wire.aggregate);
  family.annotation = wire.annotation;
  family.id_epoch = wire.id_epoch;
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
  wire.extras = ConvertAll(schema.families, ExtrasToWire);
  wire.is_of_families = schema.is_of_families;
  wire.change_stream_seconds = schema.change_stream_seconds;
  wire.granularity = static_cast<int8_t>(schema.granularity);
  wire.deletion_protection = schema.deletion_protection;
  wire.split_rows = schema.split_rows;
  wire.id_epoch = schema.id_epoch;
  return wire;
}

Schema FromWire(const rpc::OrderedSchema& wire) {
  Schema schema = SettingsFromWire(wire.settings);
  schema.families = ConvertAll(wire.families, FamilyFromWire);
  schema.groups = ConvertAll(wire.groups, GroupFromWire);
  if (wire.extras.size() > schema.families.size())
    throw Error(Code::kProtocolError, "a schema has the extras of more families than it has");
  for (size_t at = 0; at < wire.extras.size(); ++at)
    AddExtras(wire.extras[at], schema.families[at]);
  schema.is_of_families = wire.is_of_families;
  schema.change_stream_seconds = wire.change_stream_seconds;
  schema.granularity = static_cast<Granularity>(wire.granularity);
  schema.deletion_protection = wire.deletion_protection;
  schema.split_rows = wire.split_rows;
  schema.id_epoch = wire.id_epoch;
  return schema;
}

}  // namespace colonnade::thrift
