#include "table/catalog/storage_plan.h"

#include <algorithm>
#include <set>

#include "model/gc_rules.h"
#include "table/catalog/catalog.h"
#include "table/catalog/storage_hints.h"

namespace colonnade {
namespace {

bool NeedsRewrite(const Family& before, const Family& after) {
  // Dead versions that are still stored would come back.
  if (!CollectAllOf(GcRulesOf(after), GcRulesOf(before))) return true;
  if (MaxVersionsOf(after) == MaxVersionsOf(before)) return false;
  // One version is another layout. Surplus versions of an oldest-first family would come back as
  // the older ones expire.
  return MaxVersionsOf(after) == 1 || after.options.oldest_first.value_or(false);
}

std::set<std::string> GroupsToRewrite(const Schema& current, const Schema& schema) {
  std::set<std::string> groups;
  for (const Family& family : schema.families) {
    const auto before = std::ranges::find(current.families, family.id, &Family::id);
    if (family.dropped || before == current.families.end()) continue;
    if (before->group != family.group || before->type != family.type ||
        NeedsRewrite(*before, family)) {
      groups.insert({before->group, family.group});
    }
  }
  return groups;
}

FamilyIndex PlanIndex(const Family& family, FamilyIndexKind kind, const TableRecord& current,
                      const TableRecord& planned, Catalog& catalog) {
  const auto group = current.groups.find(family.group);
  if (group != current.groups.end() && group->second == planned.groups.at(family.group)) {
    for (const FamilyIndex& index : current.family_indexes) {
      if (index.family == family.id && index.kind == kind) return index;
    }
  }
  const bool is_new_family =
      std::ranges::count(current.schema.families, family.id, &Family::id) == 0;
  return {family.id, kind, catalog.NewSpace(), /*ready=*/is_new_family};
}

// Whether any cell can expire, which decides the rows that the indexes of a typed table have.
bool HasTtl(const Schema& schema) {
  return std::ranges::any_of(
      schema.families, [](const Family& family) { return !family.dropped && TtlOf(family) != 0; });
}

// A column's type says whether an index reads it as numbers, whatever the index said before.
IndexDefinition WithoutNumericOfTypes(IndexDefinition index, const Schema& schema) {
  const auto is_untyped = [&schema](const ColumnName& column) {
    return schema.FindFamily(column.family)->type == DataType();
  };
  for (IndexedColumn& indexed : index.columns) indexed.numeric &= is_untyped(indexed.column);
  for (SortKey& key : index.order_by) key.numeric = key.numeric && is_untyped(key.term.column);
  return index;
}

// An index is kept under its families' new names, unless one of them is dropped.
void PlanDeclaredIndex(DeclaredIndex index, const Schema& current, TableRecord& planned,
                       Catalog& catalog) {
  const auto now = [&](const Family& before) -> const Family& {
    return *std::ranges::find(planned.schema.families, before.id, &Family::id);
  };
  const auto changes_ttl = [&](const Family& before) {
    return TtlOf(before) != TtlOf(now(before));
  };
  // Entries that had expired under the old TTL must not come back.
  const std::vector<IndexedColumn>& indexed = index.definition.columns;
  const bool is_stale =
      (indexed.empty() ? std::ranges::any_of(current.families, changes_ttl)
                       : changes_ttl(*current.FindFamily(indexed[0].column.family))) ||
      (current.is_typed() && HasTtl(current) != HasTtl(planned.schema));
  bool has_new_type = false;
  for (ColumnName* name : ColumnsOf(index.definition)) {
    const Family& family = now(*current.FindFamily(name->family));
    if (family.dropped) return;
    has_new_type |= family.type != current.FindFamily(name->family)->type;
    name->family = family.name;
  }
  if (has_new_type)
    index.definition =
        DefineIndex(WithoutNumericOfTypes(index.definition, planned.schema), planned.schema);
  CheckExpiry(index.definition, planned.schema);
  if (is_stale || has_new_type) index = DeclaredIndex::Empty(index.definition, catalog.NewSpace());
  planned.declared_indexes.push_back(std::move(index));
}

}  // namespace

TableRecord PlanNewTable(uint32_t id, const Schema& schema, Catalog& catalog) {
  return PlanAlteredTable({.id = id, .tombstones = catalog.NewSpace()}, schema, catalog);
}

TableRecord PlanAlteredTable(const TableRecord& current, const Schema& schema, Catalog& catalog) {
  TableRecord planned{.id = current.id, .schema = schema, .tombstones = current.tombstones};
  const std::set<std::string> rewritten = GroupsToRewrite(current.schema, schema);
  for (const AccessGroup& group : schema.groups) {
    const SpaceOptions options = SpaceOptionsFor(group.options);
    const auto before = current.groups.find(group.name);
    const bool stays = before != current.groups.end() && before->second.options == options &&
                       !rewritten.contains(group.name);
    planned.groups[group.name] = stays ? before->second : catalog.NewSpace(options);
    planned.groups[group.name].has_packs = schema.is_typed() || current.has_packs();
  }
  for (const Family& family : schema.families) {
    for (const FamilyIndexKind kind : {FamilyIndexKind::kValue, FamilyIndexKind::kQualifier}) {
      if (!(kind == FamilyIndexKind::kValue ? family.value_index : family.qualifier_index))
        continue;
      planned.family_indexes.push_back(PlanIndex(family, kind, current, planned, catalog));
    }
  }
  for (const DeclaredIndex& index : current.declared_indexes) {
    PlanDeclaredIndex(index, current.schema, planned, catalog);
  }
  if (schema.change_stream_seconds != 0)
    planned.changes = current.changes ? *current.changes : catalog.NewSpace();
  return planned;
}

TableRecord PlanRebuiltIndexes(const TableRecord& current, IndexKinds kinds, Catalog& catalog) {
  TableRecord planned = current;
  for (FamilyIndex& index : planned.family_indexes) {
    const IndexKinds kind =
        index.kind == FamilyIndexKind::kValue ? IndexKinds::kValue : IndexKinds::kQualifier;
    if (kinds != kind && kinds != IndexKinds::kAll) continue;
    index.space = catalog.NewSpace();
    index.ready = false;
  }
  for (DeclaredIndex& index : planned.declared_indexes) {
    if (kinds == IndexKinds::kAll)
      index = DeclaredIndex::Empty(index.definition, catalog.NewSpace());
  }
  return planned;
}

TableRecord PlanMigratedIndexes(const TableRecord& current, Catalog& catalog) {
  TableRecord planned = current;
  for (DeclaredIndex& index : planned.declared_indexes) {
    if (index.IsOutdated(planned.schema))
      index = DeclaredIndex::Empty(index.definition, catalog.NewSpace());
  }
  return planned;
}

TableRecord PlanEmptiedTable(const TableRecord& current, Catalog& catalog) {
  TableRecord planned = current;
  for (auto& [name, space] : planned.groups) space.id = catalog.NewSpace(space.options).id;
  for (FamilyIndex& index : planned.family_indexes)
    index = {index.family, index.kind, catalog.NewSpace(), /*ready=*/true};
  for (DeclaredIndex& index : planned.declared_indexes)
    index = DeclaredIndex::Empty(index.definition, catalog.NewSpace(), /*ready=*/true);
  return planned;
}

std::vector<Space> SpacesOnlyIn(const TableRecord& record, const TableRecord& other) {
  std::vector<Space> spaces = record.Spaces();
  for (const Space& space : other.Spaces()) std::erase(spaces, space);
  return spaces;
}

}  // namespace colonnade
