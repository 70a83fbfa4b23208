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

void CheckColumn(const Family& column, const Family& key) {
  if (const std::string_view problem = ColumnTypeProblem(column.type); !problem.empty())
    Refuse(Code::kBadSchema, column, problem);
  if (column.name.find(':') != std::string::npos)
    Refuse(Code::kBadSchema, column, "cannot have ':' in its name");
  if (column.name == kGeneratedKey &&
      (column.key_position == 0 || column.type.kind != TypeKind::kInteger)) {
    Refuse(Code::kBadSchema, column, "has the name of a generated key");
  }
  if (column.options.counter.value_or(false) || column.options.oldest_first.value_or(false)) {
    Refuse(Code::kNotImplemented, column,
           "is in a typed table, which takes neither COUNTER nor TIME_ORDER DESC: SET n = n + 1 "
           "loses no update");
  }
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
  } else if (before->type != column.type || before->not_null != column.not_null ||
             before->key_position != column.key_position) {
    Refuse(Code::kNotImplemented, column,
           "cannot change its type, its NOT NULL or its place in the key: use CREATE TABLE and "
           "INSERT ... SELECT");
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
}

void CheckTypedRules(const Schema& current, const Schema& schema) {
  const bool is_new = current.generation == 0;
  if (!(is_new ? schema : current).is_typed()) {
    const auto typed = std::ranges::find_if(schema.families, [](const Family& family) {
      return family.type != DataType() || family.not_null || family.key_position != 0;
    });
    if (typed != schema.families.end())
      Refuse(Code::kNotImplemented, *typed,
             "is in a table of families, which has no types, NOT NULL or primary key");
    return;
  }
  for (const Family& column : schema.families) {
    if (!is_new && !column.dropped) CheckUnchanged(current, column);
  }
  CheckKey(schema);
  const auto key = std::ranges::find(schema.families, 1, &Family::key_position);
  if (key == schema.families.end())
    throw Error(Code::kInvalidOperation, "a column of the primary key cannot be dropped");
  for (const Family& column : schema.families) {
    if (!column.dropped) CheckColumn(column, *key);
  }
}

}  // namespace colonnade
