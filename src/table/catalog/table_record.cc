#include "table/catalog/table_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "colonnade/error.h"

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

namespace colonnade {

// The names of these members are the keys on disk: renaming one changes the format. A key that is
// missing gives the member's default, so that members can be added.
#define STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
STORED(FamilyOptions, max_versions, ttl_seconds, oldest_first, counter)
STORED(GroupOptions, replication, block_size, compressor, bloom_filter, in_memory)
STORED(DataType, kind, precision, scale)
STORED(CellType, type, encoding)
STORED(GcRule, keep, age_microseconds)
STORED(Family, name, options, group, value_index, qualifier_index, dropped, id, generation, type,
       not_null, key_position, field, gc_rules, aggregate, annotation, id_epoch)
STORED(AccessGroup, name, options, defaults, generation)
STORED(Schema, families, groups, family_defaults, group_defaults, version, group_commit_interval_ms,
       generation, is_of_families, change_stream_seconds, granularity, deletion_protection,
       split_rows, id_epoch)
STORED(SpaceOptions, compression, block_bits, bloom_filter, in_memory)
STORED(Space, id, options, has_packs)
STORED(FamilyIndex, family, kind, space, ready)
STORED(ColumnName, family, qualifier)
STORED(Term, kind, column)
STORED(SortKey, term, numeric, descending)
STORED(IndexedColumn, column, numeric)
STORED(IndexDefinition, name, columns, order_by, include, suffix, unique)
STORED(DeclaredIndex, definition, space, ready, reads_all_numbers)
STORED(NameRecord, id, is_namespace)
STORED(DatabaseRecord, next_id, next_space_id, read_only, revision, frozen_tables, erasing_tables)
#undef STORED

// A table's record is written out, because one of its keys on disk is not the name of its member.
constexpr const char* kFamilyIndexesKey = "term_indexes";

void to_json(nlohmann::json& out, const TableRecord& record) {
  out["id"] = record.id;
  out["schema"] = record.schema;
  out["groups"] = record.groups;
  out["tombstones"] = record.tombstones;
  out[kFamilyIndexesKey] = record.family_indexes;
  out["declared_indexes"] = record.declared_indexes;
  if (record.changes) out["changes"] = *record.changes;
}

void from_json(const nlohmann::json& in, TableRecord& record) {
  const TableRecord defaults;
  record.id = in.value("id", defaults.id);
  record.schema = in.value("schema", defaults.schema);
  record.groups = in.value("groups", defaults.groups);
  record.tombstones = in.value("tombstones", defaults.tombstones);
  record.family_indexes = in.value(kFamilyIndexesKey, defaults.family_indexes);
  record.declared_indexes = in.value("declared_indexes", defaults.declared_indexes);
  record.changes = in.value("changes", defaults.changes);
}

std::vector<Space> TableRecord::Spaces() const {
  std::vector<Space> spaces = {tombstones};
  for (const auto& [name, space] : groups) spaces.push_back(space);
  for (const FamilyIndex& index : family_indexes) spaces.push_back(index.space);
  for (const DeclaredIndex& index : declared_indexes) spaces.push_back(index.space);
  if (changes) spaces.push_back(*changes);
  return spaces;
}

bool TableRecord::IndexesAreReady() const {
  return std::ranges::all_of(family_indexes, &FamilyIndex::ready) &&
         std::ranges::all_of(declared_indexes, &DeclaredIndex::ready);
}

bool TableRecord::HasOutdatedIndex() const {
  return std::ranges::any_of(
      declared_indexes, [this](const DeclaredIndex& index) { return index.IsOutdated(schema); });
}

bool TableRecord::NeedsSecondFormat() const {
  const auto has_new_option = [](const Family& family) {
    return !family.gc_rules.empty() || family.aggregate != Aggregate::kNone ||
           !family.annotation.empty();
  };
  return schema.is_typed() || schema.is_of_families || has_packs() || changes ||
         schema.granularity != Granularity::kNanoseconds || schema.deletion_protection ||
         !schema.split_rows.empty() || std::ranges::any_of(schema.families, has_new_option) ||
         std::ranges::any_of(declared_indexes, [this](const DeclaredIndex& index) {
           return index.reads_all_numbers && index.ReadsUntypedNumbers(schema);
         });
}

template <class Record>
std::string EncodeRecord(const Record& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  return bytes;
}

template <class Record>
Record DecodeRecord(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<Record>();
  } catch (const nlohmann::json::exception& error) {
    throw Error(Code::kCorruption, fmt::format("a catalog record is damaged: {}", error.what()));
  }
}

template std::string EncodeRecord(const TableRecord&);
template std::string EncodeRecord(const NameRecord&);
template std::string EncodeRecord(const DatabaseRecord&);
template std::string EncodeRecord(const Space&);
template TableRecord DecodeRecord(std::string_view);
template NameRecord DecodeRecord(std::string_view);
template DatabaseRecord DecodeRecord(std::string_view);
template Space DecodeRecord(std::string_view);

}  // namespace colonnade
