#include "hql/run/schema_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/text.h"

namespace colonnade::hql {
namespace {

[[noreturn]] void Refuse(std::string_view kind, const std::string& name, std::string_view problem) {
  throw Error(Code::kBadCommand, fmt::format("{} {} {}", kind, Quoted(name), problem));
}

[[noreturn]] void RefuseFamily(const std::string& name, std::string_view problem) {
  Refuse("column family", name, problem);
}

[[noreturn]] void RefuseGroup(const std::string& name, std::string_view problem) {
  Refuse("access group", name, problem);
}

// Returns the definitions of one kind.
template <class Kind>
std::vector<const Kind*> Those(const std::vector<Definition>& definitions) {
  std::vector<const Kind*> found;
  for (const Definition& definition : definitions) {
    if (const Kind* const one = std::get_if<Kind>(&definition)) found.push_back(one);
  }
  return found;
}

std::vector<std::string> FamiliesNamedBy(const Definition& definition) {
  if (const auto* family = std::get_if<FamilyDefinition>(&definition)) return {family->name};
  if (const auto* index = std::get_if<TermIndexDefinition>(&definition)) return {index->family};
  return std::get<GroupDefinition>(definition).families;
}

bool& FlagOf(Family& family, const TermIndexDefinition& index) {
  return index.of_qualifiers ? family.qualifier_index : family.value_index;
}

class SchemaEditor {
 public:
  explicit SchemaEditor(Schema schema) : schema_(std::move(schema)) {}

  Schema Finish() && { return std::move(schema_); }

  void operator()(const AddDefinitions& add) {
    const std::set<std::string> added = AddFamilies(add.definitions);
    const size_t earlier_groups = schema_.groups.size();
    for (const auto* definition : Those<GroupDefinition>(add.definitions)) {
      const std::string& name = definition->group.name;
      if (const AccessGroup* const same = schema_.FindGroup(name)) {
        if (same >= schema_.groups.data() + earlier_groups) RefuseGroup(name, "is defined twice");
        throw Error(Code::kBadSchema, fmt::format("access group {} exists already", Quoted(name)));
      }
      schema_.groups.push_back(definition->group);
      for (const std::string& member : definition->families) {
        Family& family = GetFamily(member);
        if (!added.contains(member) || !family.group.empty()) {
          RefuseFamily(member, "is in another access group already");
        }
        family.group = name;
      }
    }
    for (const std::string& name : added) {
      if (std::string& group = GetFamily(name).group; group.empty()) group = kDefaultGroup;
    }
    for (const auto* index : Those<TermIndexDefinition>(add.definitions)) AddIndex(*index);
  }

  void operator()(const ModifyDefinitions& modify) {
    for (const auto* family : Those<FamilyDefinition>(modify.definitions)) {
      Family& modified = GetFamily(family->name);
      const FamilyOptions before = std::exchange(modified.options, family->options);
      const auto keep = [&](auto FamilyOptions::* option) {
        if (!modify.resets_other_options && !(modified.options.*option))
          modified.options.*option = before.*option;
      };
      keep(&FamilyOptions::max_versions);
      keep(&FamilyOptions::ttl_seconds);
      keep(&FamilyOptions::oldest_first);
      keep(&FamilyOptions::counter);
      if (family->type != DataType()) modified.type = family->type;
      modified.not_null |= family->not_null;
      modified.gc_rules = family->gc_rules.value_or(modified.gc_rules);
      modified.aggregate = family->aggregate.value_or(modified.aggregate);
    }
    for (const auto* group : Those<GroupDefinition>(modify.definitions)) ModifyGroup(*group);
    for (const auto* index : Those<TermIndexDefinition>(modify.definitions)) AddIndex(*index);
  }

  void operator()(const DropFamily& drop) {
    GetFamily(drop.name).dropped = true;
    std::erase_if(schema_.families, [](const Family& f) { return f.dropped && f.id == 0; });
  }

  void operator()(const DropTermIndex& drop) {
    FlagOf(GetFamily(drop.index.family), drop.index) = false;
  }

  void operator()(const RenameFamily& rename) {
    Family& family = GetFamily(rename.name);
    if (schema_.FindFamily(rename.new_name) != nullptr) {
      RefuseFamily(rename.new_name, "exists already");
    }
    family.name = rename.new_name;
  }

  void operator()(const SetChangeStream& set) { schema_.change_stream_seconds = set.seconds; }
  void operator()(const SetDeletionProtection& set) { schema_.deletion_protection = set.is_on; }

 private:
  Family& GetFamily(const std::string& name) {
    Family* const family = schema_.FindFamily(name);
    if (family == nullptr) RefuseFamily(name, "is not defined");
    return *family;
  }

  // Adds them in the order of their first mention, in no group yet, and returns their names.
  std::set<std::string> AddFamilies(const std::vector<Definition>& definitions) {
    const std::vector<const FamilyDefinition*> families = Those<FamilyDefinition>(definitions);
    if (families.size() > kMaxFamilies) {
      throw Error(Code::kTooManyFamilies,
                  fmt::format("a table has at most {} column families", kMaxFamilies));
    }
    std::set<std::string> names;
    for (const FamilyDefinition* family : families) {
      if (!names.insert(family->name).second || schema_.FindFamily(family->name) != nullptr) {
        RefuseFamily(family->name, "is defined twice");
      }
    }
    for (const Definition& definition : definitions) {
      for (const std::string& name : FamiliesNamedBy(definition)) {
        if (names.contains(name) && schema_.FindFamily(name) == nullptr) {
          schema_.families.push_back({name});
        }
      }
    }
    for (const FamilyDefinition* family : families) {
      Family& added = GetFamily(family->name);
      added.options = family->options;
      added.type = family->type;
      added.not_null = family->not_null;
      added.gc_rules = family->gc_rules.value_or(added.gc_rules);
      added.aggregate = family->aggregate.value_or(Aggregate::kNone);
    }
    return names;
  }

  void AddIndex(const TermIndexDefinition& index) {
    Family& family = GetFamily(index.family);
    if (IsCounter(family)) RefuseFamily(family.name, "is a COUNTER, so it cannot be indexed");
    if (std::exchange(FlagOf(family, index), true)) {
      RefuseFamily(family.name, "has that index already");
    }
  }

  bool IsCounter(const Family& family) const {
    if (family.options.counter || family.id != 0) return family.options.counter.value_or(false);
    const AccessGroup* const group = schema_.FindGroup(family.group);
    if (group != nullptr && group->defaults.counter) return *group->defaults.counter;
    return schema_.family_defaults.counter.value_or(false);
  }

  void ModifyGroup(const GroupDefinition& definition) {
    AccessGroup group = definition.group;
    const AccessGroup* const before = schema_.FindGroup(group.name);
    if (before == nullptr) RefuseGroup(group.name, "is not defined");
    if (!modified_groups_.insert(group.name).second) RefuseGroup(group.name, "is modified twice");
    const auto keep = [&](auto GroupOptions::* option, std::string_view name) {
      if (group.options.*option && group.options.*option != before->options.*option) {
        RefuseGroup(group.name, fmt::format("cannot change {} by MODIFY", name));
      }
      group.options.*option = before->options.*option;
    };
    keep(&GroupOptions::in_memory, "IN_MEMORY");
    keep(&GroupOptions::compressor, "COMPRESSOR");
    keep(&GroupOptions::bloom_filter, "BLOOMFILTER");
    keep(&GroupOptions::replication, "REPLICATION");
    ReorderMembers(definition);
    schema_.groups.erase(schema_.groups.begin() + (before - schema_.groups.data()));
    schema_.groups.push_back(std::move(group));
  }

  void ReorderMembers(const GroupDefinition& definition) {
    const std::string& group = definition.group.name;
    const std::vector<std::string>& listed = definition.families;
    for (const std::string& name : listed) {
      if (GetFamily(name).group != group) RefuseFamily(name, "is in another access group");
    }
    const auto place = [&listed](const Family& family) {
      return family.dropped ? listed.end() : std::ranges::find(listed, family.name);
    };
    for (const Family& family : schema_.families) {
      if (family.group == group && !family.dropped && place(family) == listed.end()) {
        RefuseFamily(family.name, "is left out of its access group");
      }
    }
    // A typed table's columns keep their order, on which INSERT relies.
    if (!schema_.is_typed()) std::ranges::stable_sort(schema_.families, {}, place);
  }

  Schema schema_;
  std::set<std::string> modified_groups_;
};

}  // namespace

Schema BuildSchema(const DefinedSchema& defined) {
  Schema schema = EditSchema(defined.table_options, {AddDefinitions{defined.definitions}});
  for (int32_t position = 0; const std::string& name : defined.primary_key) {
    Family* const column = schema.FindFamily(name);
    if (column == nullptr) Refuse("the key column", name, "is not defined");
    if (std::exchange(column->key_position, ++position) != 0)
      Refuse("the key column", name, "is named twice");
  }
  return schema;
}

Schema EditSchema(Schema schema, const std::vector<SchemaChange>& changes) {
  SchemaEditor editor(std::move(schema));
  for (const SchemaChange& change : changes) std::visit(editor, change);
  return std::move(editor).Finish();
}

}  // namespace colonnade::hql
