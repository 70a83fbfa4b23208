#include "table/catalog/schema_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "colonnade/error.h"
#include "model/text.h"
#include "table/catalog/storage_hints.h"
#include "table/catalog/typed_rules.h"

namespace colonnade {
namespace {

[[noreturn]] void Refuse(Code code, const Family& family, std::string_view problem) {
  throw Error(code, fmt::format("column family {} {}", Quoted(family.name), problem));
}

[[noreturn]] void Refuse(Code code, const AccessGroup& group, std::string_view problem) {
  throw Error(code, fmt::format("access group {} {}", Quoted(group.name), problem));
}

[[noreturn]] void RefuseTooManyFamilies() {
  throw Error(
      Code::kTooManyFamilies,
      fmt::format(
          "a table has at most {} column families, among them those that the same change drops",
          kMaxFamilies));
}

const Family* FindById(const Schema& schema, int32_t id) {
  const auto found = std::ranges::find(schema.families, id, &Family::id);
  return found == schema.families.end() ? nullptr : &*found;
}

template <class Value>
void Inherit(std::optional<Value>& option, const std::optional<Value>& from) {
  if (!option) option = from;
}

void Inherit(FamilyOptions& options, const FamilyOptions& from) {
  Inherit(options.max_versions, from.max_versions);
  Inherit(options.ttl_seconds, from.ttl_seconds);
  Inherit(options.oldest_first, from.oldest_first);
  Inherit(options.counter, from.counter);
}

void Inherit(GroupOptions& options, const GroupOptions& from) {
  Inherit(options.replication, from.replication);
  Inherit(options.block_size, from.block_size);
  Inherit(options.compressor, from.compressor);
  Inherit(options.bloom_filter, from.bloom_filter);
  Inherit(options.in_memory, from.in_memory);
}

bool IsGoodName(std::string_view name) {
  return !name.empty() && name.find('\0') == std::string_view::npos;
}

void CheckIds(const Schema& schema) {
  if (schema.families.size() > kMaxFamilies) RefuseTooManyFamilies();
  std::set<int32_t> ids;
  for (const Family& family : schema.families) {
    if (family.id > kMaxFamilies) RefuseTooManyFamilies();
    if (family.id < 0) Refuse(Code::kBadSchema, family, "has a negative id");
    if (family.id == 0 && family.generation != 0) {
      Refuse(Code::kBadSchema, family, "has a generation but no id");
    }
    if (family.id != 0 && !ids.insert(family.id).second) {
      Refuse(Code::kBadSchema, family, fmt::format("shares the id {} with another", family.id));
    }
  }
}

// A family that is left out is dropped, and keeps its id so that its data is never read again.
void KeepOmittedFamilies(const Schema& current, Schema& schema) {
  for (const Family& family : current.families) {
    if (FindById(schema, family.id) != nullptr) continue;
    Family& kept = schema.families.emplace_back(family);
    kept.dropped = true;
    if (schema.FindGroup(kept.group) == nullptr) kept.group = kDefaultGroup;
  }
}

void PlaceFamilies(Schema& schema) {
  for (Family& family : schema.families) {
    if (family.group.empty()) family.group = kDefaultGroup;
    if (schema.FindGroup(family.group) != nullptr) continue;
    if (family.group != kDefaultGroup) {
      Refuse(Code::kBadSchema, family,
             fmt::format("is in the access group {}, which is not declared", Quoted(family.group)));
    }
    schema.groups.push_back({.name = family.group});
  }
}

// A new family comes last for as long as that is possible, and then takes the lowest free id.
void AssignIds(const Schema& current, Schema& schema) {
  if (schema.families.size() > kMaxFamilies) RefuseTooManyFamilies();
  int32_t last = 0;
  for (const Family& family : schema.families) last = std::max(last, family.id);
  for (const AccessGroup& group : schema.groups) {
    for (Family& family : schema.families) {
      if (family.id != 0 || family.group != group.name) continue;
      do {
        last = last % kMaxFamilies + 1;
      } while (FindById(schema, last) != nullptr);
      family.id = last;
    }
  }
  schema.id_epoch = current.id_epoch;
  for (Family& family : schema.families) {
    const Family* const before = FindById(current, family.id);
    family.id_epoch = before != nullptr ? before->id_epoch : schema.id_epoch;
  }
}

// Defaults act when something is defined, so what an ALTER leaves alone inherits nothing new.
void ResolveGroups(const Schema& current, Schema& schema) {
  SpaceOptionsFor(schema.group_defaults);
  std::set<std::string_view> names;
  for (AccessGroup& group : schema.groups) {
    if (!IsGoodName(group.name)) Refuse(Code::kBadSchema, group, "needs a name, without NUL bytes");
    if (!names.insert(group.name).second) Refuse(Code::kBadSchema, group, "is defined twice");
    const AccessGroup* const before = current.FindGroup(group.name);
    if (before == nullptr) CheckNewName("access group", group.name);
    if (before == nullptr || before->options != group.options) {
      Inherit(group.options, schema.group_defaults);
    }
    const bool in_memory = SpaceOptionsFor(group.options).in_memory;
    if (before != nullptr && in_memory != before->options.in_memory.value_or(false)) {
      Refuse(Code::kInvalidOperation, group, "cannot change IN_MEMORY");
    }
  }
}

void CheckGcAndAggregate(const Family& family) {
  constexpr size_t kMaxGcRules = 256;
  constexpr int64_t kMaxAgeSeconds = 315'576'000'000;
  if (family.gc_rules.empty() && family.aggregate == Aggregate::kNone) return;
  if (family.gc_rules.size() > kMaxGcRules)
    Refuse(Code::kLimitExceeded, family, fmt::format("has more than {} GC rules", kMaxGcRules));
  for (const GcRule& rule : family.gc_rules) {
    if (rule.age_microseconds / 1'000'000 > kMaxAgeSeconds)
      Refuse(Code::kBadValue, family, "has a GC rule with an age above 10,000 years");
    if (rule.keep >= 0 && rule.age_microseconds >= 0 && rule != GcRule()) continue;
    Refuse(Code::kBadValue, family, "has a GC rule that is negative, or that would keep nothing");
  }
  if (family.aggregate > Aggregate::kMax) Refuse(Code::kBadSchema, family, "has no such AGGREGATE");
  if (family.options.counter.value_or(false) || family.options.oldest_first.value_or(false)) {
    Refuse(Code::kIncompatibleOptions, family,
           "has GC or AGGREGATE, so it takes neither COUNTER nor TIME_ORDER DESC");
  }
  if (family.aggregate != Aggregate::kNone && family.type != DataType())
    Refuse(Code::kIncompatibleOptions, family, "is an AGGREGATE, so it takes no type");
}

void CheckOptions(const Family& family) {
  CheckGcAndAggregate(family);
  const FamilyOptions& options = family.options;
  if (options.max_versions.value_or(0) < 0 || options.ttl_seconds.value_or(0) < 0) {
    Refuse(Code::kBadValue, family, "has a negative MAX_VERSIONS or TTL");
  }
  if (!options.counter.value_or(false)) return;
  if (options.max_versions.value_or(0) != 0 || options.oldest_first.value_or(false)) {
    Refuse(Code::kIncompatibleOptions, family,
           "is a COUNTER, so it takes neither MAX_VERSIONS nor TIME_ORDER DESC");
  }
  if (family.value_index || family.qualifier_index) {
    Refuse(Code::kIncompatibleOptions, family, "is a COUNTER, so it cannot be indexed");
  }
}

void CheckChange(const Family& before, const Family& family) {
  if (before.dropped) {
    Refuse(Code::kBadSchema, family,
           fmt::format("has the id {}, which belongs to a dropped family", family.id));
  }
  if (before.options.counter.value_or(false) != family.options.counter.value_or(false) ||
      before.options.oldest_first.value_or(false) != family.options.oldest_first.value_or(false)) {
    Refuse(Code::kInvalidOperation, family, "cannot change COUNTER or TIME_ORDER");
  }
  if (before.aggregate != family.aggregate)
    Refuse(Code::kInvalidOperation, family, "cannot change its AGGREGATE");
}

void ResolveFamilies(const Schema& current, Schema& schema) {
  std::set<std::string_view> names;
  for (Family& family : schema.families) {
    const Family* const before = FindById(current, family.id);
    if (family.dropped) {
      if (current.deletion_protection && before != nullptr && !before->dropped) {
        Refuse(Code::kInvalidOperation, *before,
               "cannot be dropped while the table has DELETION_PROTECTION");
      }
      family.annotation.clear();
      family.name = fmt::format("!{}", family.id);
      family.value_index = family.qualifier_index = false;
      continue;
    }
    if (!IsGoodName(family.name)) {
      Refuse(Code::kBadSchema, family, "needs a name, without NUL bytes");
    }
    if (!names.insert(family.name).second) Refuse(Code::kBadSchema, family, "is defined twice");
    if (before == nullptr || before->name != family.name)
      CheckNewName("column family", family.name);
    if (before == nullptr || before->options != family.options) {
      Inherit(family.options, schema.FindGroup(family.group)->defaults);
      Inherit(family.options, schema.family_defaults);
    }
    if (before != nullptr) CheckChange(*before, family);
    CheckOptions(family);
  }
}

// What has changed gets the new generation, and so does the group of a family that has.
void AssignGenerations(const Schema& current, Schema& schema, int64_t generation) {
  const auto assign = [generation](auto& item, const auto* before) {
    item.generation = before != nullptr ? before->generation : generation;
    if (before != nullptr && item != *before) item.generation = generation;
  };
  for (AccessGroup& group : schema.groups) assign(group, current.FindGroup(group.name));
  for (Family& family : schema.families) {
    assign(family, FindById(current, family.id));
    if (family.generation == generation) schema.FindGroup(family.group)->generation = generation;
  }
  assign(schema, current.generation != 0 ? &current : nullptr);
}

Schema Resolve(const Schema& current, Schema schema, Timestamp now) {
  CheckIds(schema);
  KeepOmittedFamilies(current, schema);
  PlaceFamilies(schema);
  ResolveGroups(current, schema);
  AssignIds(current, schema);
  ResolveFamilies(current, schema);
  CheckTypedRules(current, schema);
  AssignGenerations(current, schema, std::max(now, current.generation + 1));
  return schema;
}

void CheckTableOptions(const Schema& schema) {
  constexpr size_t kMaxSplitRows = 1000;
  if (schema.change_stream_seconds < 0)
    throw Error(Code::kBadSchema, "a change stream cannot keep its records for a negative time");
  if (schema.granularity > Granularity::kMilliseconds)
    throw Error(Code::kBadSchema, "there is no such GRANULARITY");
  if (schema.split_rows.size() > kMaxSplitRows)
    throw Error(Code::kLimitExceeded, fmt::format("a table has at most {} splits", kMaxSplitRows));
}

}  // namespace

void CheckNewName(std::string_view kind, std::string_view name) {
  constexpr size_t kMaxNameBytes = 4096;
  if (name.size() <= kMaxNameBytes) return;
  throw Error(Code::kLimitExceeded,
              fmt::format("the name of the {} {} has {} bytes, and the limit is {}", kind,
                          Quoted(name), name.size(), kMaxNameBytes));
}

Schema DefineSchema(Schema requested, Timestamp now) {
  CheckTableOptions(requested);
  AddTypedDefaults(requested);
  return Resolve({}, std::move(requested), now);
}

bool NeedsIdsOfDropped(const Schema& current, const Schema& requested) {
  if (requested.generation != current.generation ||
      std::ranges::none_of(current.families, &Family::dropped))
    return false;
  const auto is_new = [&current](const Family& family) {
    return FindById(current, family.id) == nullptr;
  };
  // A copy of a table is given the schemas of that table's change stream. If one has a higher
  // epoch, the original has freed its ids, and so must the copy.
  return requested.id_epoch > current.id_epoch ||
         current.families.size() + std::ranges::count_if(requested.families, is_new) > kMaxFamilies;
}

void FreeIdsOfDropped(Schema& current, Schema& requested) {
  std::erase_if(requested.families, [&current](const Family& family) {
    const Family* const before = FindById(current, family.id);
    return family.dropped && before != nullptr && before->dropped;
  });
  std::erase_if(current.families, [](const Family& family) { return family.dropped; });
  ++current.id_epoch;
}

Schema AlterSchema(const Schema& current, Schema requested, Timestamp now) {
  if (requested.generation != current.generation) {
    throw Error(Code::kSchemaGenerationMismatch,
                fmt::format("the schema has generation {}, and the table {}: edit a fresh copy",
                            requested.generation, current.generation));
  }
  CheckTableOptions(requested);
  KeepKindAndTypes(current, requested);
  return Resolve(current, std::move(requested), now);
}

}  // namespace colonnade
