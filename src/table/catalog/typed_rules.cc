#include "table/catalog/typed_rules.h"

#include <fmt/core.h>
#include <algorithm>
#include "colonnade/error.h"
#include "model/text.h"
#include "model/types.h"

namespace colonnade {
namespace {

[[noreturn]] void Refuse(Code code, const Family& column, std::string_view problem) {
  throw Error(code, fmt::format("the column {} {}", Quoted(column.name), problem));
}

// Returns how long the column's cells live.
int64_t LifeOf(const Family& column) {
  const int32_t ttl = column.options.ttl_seconds.value_or(0);
  return ttl == 0 ? INT64_MAX : ttl;
}

bool IsCounter(const Family& column) { return column.options.counter.value_or(false); }

void CheckType(const Family& column) {
  if (const std::string_view problem = ColumnTypeProblem(column.type); !problem.empty())
    Refuse(Code::kBadSchema, column, problem);
  if (IsCounter(column) && column.type.kind != TypeKind::kInteger)
    Refuse(Code::kIncompatibleOptions, column, "is a COUNTER, so its type is INTEGER");
}

// A family may have a type, or be a field of an object store, and nothing else of a typed column.
void CheckFamily(const Family& family) {
  if (family.not_null || family.key_position != 0)
    Refuse(Code::kNotImplemented, family,
           "is in a table of families, which has no NOT NULL or primary key");
  if (family.type != DataType()) CheckType(family);
  const auto& [type, encoding] = family.field;
  if (family.field == CellType()) return;
  if (family.type != DataType())
    Refuse(Code::kIncompatibleOptions, family,
           "is a field of an object store, whose schema gives it its type");
  const bool fits =
      encoding == Encoding::kDays       ? type.kind == TypeKind::kDate
      : encoding == Encoding::kUnscaled ? type.precision != 0
      : encoding == Encoding::kText
          ? true
          : encoding < Encoding::kUnscaled && IsTemporal(type.kind) && type.kind != TypeKind::kDate;
  if (!fits || !ColumnTypeProblem(type).empty())
    Refuse(Code::kBadSchema, family, "has no such type of field");
}

void CheckColumn(const Family& column, const Family& key) {
  CheckType(column);
  if (column.name.find(':') != std::string::npos)
    Refuse(Code::kBadSchema, column, "cannot have ':' in its name");
  if (column.name == kGeneratedKey &&
      (column.key_position == 0 || column.type.kind != TypeKind::kInteger)) {
    Refuse(Code::kBadSchema, column, "has the name of a generated key");
  }
  if (column.options.oldest_first.value_or(false))
    Refuse(Code::kNotImplemented, column, "is in a typed table, which takes no TIME_ORDER DESC");
  if (!column.gc_rules.empty())
    Refuse(Code::kNotImplemented, column, "is in a typed table, which takes no GC: use TTL");
  if (IsCounter(column) && column.key_position != 0)
    Refuse(Code::kBadSchema, column, "is a COUNTER, so it cannot be in the primary key");
  // The key's cells are what makes a row exist.
  const bool is_required = column.not_null || column.key_position != 0;
  if (is_required ? LifeOf(column) != LifeOf(key) : LifeOf(column) > LifeOf(key)) {
    Refuse(Code::kIncompatibleOptions, column,
           is_required ? "cannot be NULL, so it needs the TTL of the primary key"
                       : "cannot outlive the TTL of the primary key");
  }
}

void CheckKey(const Schema& schema) {
  std::vector<int32_t> positions;
  for (const Family& column : schema.families) {
    if (column.key_position == 0) continue;
    if (column.dropped)
      throw Error(Code::kInvalidOperation, "a column of the primary key cannot be dropped");
    positions.push_back(column.key_position);
  }
  std::ranges::sort(positions);
  for (size_t at = 0; at < positions.size(); ++at) {
    if (std::cmp_not_equal(positions[at], at + 1))
      throw Error(Code::kBadSchema, "the places in the primary key must count up from 1");
  }
  if (schema.FindFamily(kGeneratedKey) != nullptr && positions.size() != 1) {
    throw Error(Code::kBadSchema,
                fmt::format("{} is the name of a generated key", Quoted(kGeneratedKey)));
  }
}

void CheckUnchanged(const Schema& current, const Family& column) {
  const auto before = std::ranges::find(current.families, column.id, &Family::id);
  if (before == current.families.end()) {
    if (column.not_null || column.key_position != 0)
      Refuse(Code::kNotImplemented, column, "is new, so the rows that exist need it to take NULL");
  } else if (before->not_null != column.not_null || before->key_position != column.key_position ||
             (before->type != column.type && column.key_position != 0)) {
    Refuse(
        Code::kNotImplemented, column,
        "cannot change its NOT NULL, its place in the key, or its type within the key: use CREATE "
        "TABLE and INSERT ... SELECT");
  }
}

// A counter is an INTEGER, and does not take the table's limit on versions.
void DefineCounters(Schema& schema) {
  for (Family& column : schema.families) {
    if (!IsCounter(column)) continue;
    if (column.type == DataType()) column.type = {TypeKind::kInteger};
    if (!column.options.max_versions) column.options.max_versions = 0;
  }
}

}  // namespace

void AddTypedDefaults(Schema& schema) {
  if (!schema.is_typed()) return;
  if (!schema.family_defaults.max_versions) schema.family_defaults.max_versions = 1;
  if (std::ranges::all_of(schema.families,
                          [](const Family& column) { return column.key_position == 0; })) {
    schema.families.push_back(
        {.name = std::string(kGeneratedKey), .type = {TypeKind::kInteger}, .key_position = 1});
  }
  for (Family& column : schema.families) {
    if (column.key_position != 0) column.options.max_versions = 1;
  }
  DefineCounters(schema);
}

void KeepKindAndTypes(const Schema& current, Schema& schema) {
  for (Family& family : schema.families) {
    const auto before = std::ranges::find(current.families, family.id, &Family::id);
    if (family.type == DataType() && before != current.families.end()) family.type = before->type;
  }
  schema.is_of_families = false;
  if (current.is_typed()) return DefineCounters(schema);
  schema.is_of_families = schema.is_typed();
}

void CheckTypedRules(const Schema& current, const Schema& schema) {
  const bool is_new = current.generation == 0;
  if (!(is_new ? schema : current).is_typed()) {
    for (const Family& family : schema.families) {
      if (!family.dropped) CheckFamily(family);
    }
    return;
  }
  for (const Family& column : schema.families) {
    if (!is_new && !column.dropped) CheckUnchanged(current, column);
  }
  if (schema.granularity != Granularity::kNanoseconds)
    throw Error(Code::kNotImplemented, "a typed table takes no GRANULARITY");
  CheckKey(schema);
  const auto key = std::ranges::find(schema.families, 1, &Family::key_position);
  if (key == schema.families.end())
    throw Error(Code::kInvalidOperation, "a column of the primary key cannot be dropped");
  for (const Family& column : schema.families) {
    if (!column.dropped) CheckColumn(column, *key);
  }
}

}  // namespace colonnade
