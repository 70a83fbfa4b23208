#include "hql/run/schema_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "hql/syntax.h"
#include "model/table_shape.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

std::string QuotedName(std::string_view name) {
  if (name.find('\'') == std::string_view::npos) return fmt::format("'{}'", name);
  return fmt::format("\"{}\"", absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}));
}

std::string Spelled(std::string_view name) {
  constexpr std::string_view kReserved[] = {
      "access",      "cells",     "for",       "from",   "group", "index", "into",
      "maintenance", "namespace", "qualifier", "regexp", "table", "value", "wait"};
  if (!name.empty() && absl::ascii_isalpha(name.front()) &&
      std::ranges::all_of(name, absl::ascii_isalnum) &&
      std::ranges::none_of(kReserved,
                           [name](auto word) { return EqualsIgnoringCase(word, name); })) {
    return std::string(name);
  }
  return QuotedName(name);
}

// Hypertable quotes more names than the grammar needs. It has no statements of indexes to match.
std::string WordOrQuoted(std::string_view name) {
  return IsWord(name) && !EqualsIgnoringCase(name, "ROW") ? std::string(name) : QuotedName(name);
}

std::string Spelled(const ColumnName& column) {
  return WordOrQuoted(column.family) +
         (column.qualifier.empty() ? "" : ":" + WordOrQuoted(column.qualifier));
}

std::string Spelled(const IndexedColumn& indexed) {
  return Spelled(indexed.column) + (indexed.numeric ? " NUMERIC" : "");
}

std::string Spelled(const SortKey& key) {
  return (key.term.kind == Term::Kind::kRow
              ? "ROW"
              : Spelled(IndexedColumn{key.term.column, key.numeric})) +
         (key.descending ? " DESC" : "");
}

template <class Part>
std::string Listed(const std::vector<Part>& parts) {
  return absl::StrJoin(parts, ", ",
                       [](std::string* text, const Part& part) { *text += Spelled(part); });
}

std::string Spelled(const FamilyOptions& options) {
  std::string text;
  if (options.max_versions) text += fmt::format(" MAX_VERSIONS {}", *options.max_versions);
  if (options.ttl_seconds) text += fmt::format(" TTL {}", *options.ttl_seconds);
  if (options.oldest_first) text += *options.oldest_first ? " TIME_ORDER desc" : " TIME_ORDER asc";
  if (options.counter) text += fmt::format(" COUNTER {}", *options.counter);
  return text;
}

std::string Spelled(const GroupOptions& options) {
  std::string text;
  if (options.replication) text += fmt::format(" REPLICATION {}", *options.replication);
  if (options.block_size) text += fmt::format(" BLOCKSIZE {}", *options.block_size);
  if (options.compressor) text += fmt::format(" COMPRESSOR \"{}\"", *options.compressor);
  if (options.bloom_filter) text += fmt::format(" BLOOMFILTER \"{}\"", *options.bloom_filter);
  if (options.in_memory) text += fmt::format(" IN_MEMORY {}", *options.in_memory);
  return text;
}

// Leaves out the options that a column of a typed table has anyway.
std::string OwnOptions(FamilyOptions options, const FamilyOptions& inherited) {
  if (options.max_versions == inherited.max_versions) options.max_versions.reset();
  if (options.ttl_seconds == inherited.ttl_seconds) options.ttl_seconds.reset();
  return Spelled(options);
}

std::string Spelled(std::chrono::microseconds time) {
  using std::chrono::days;
  using std::chrono::seconds;
  if (time == floor<days>(time)) return fmt::format("{} DAYS", time / days(1));
  if (time == floor<seconds>(time)) return fmt::format("{} SECONDS", time / seconds(1));
  return fmt::format("{} MICROSECONDS", time.count());
}

// Returns the options of a family that Hypertable lacks.
std::string ExtraOptions(const Family& family) {
  std::string text;
  for (const GcRule& rule : family.gc_rules) {
    text += " GC AFTER " + Spelled(std::chrono::microseconds(rule.age_microseconds));
    if (rule.keep != 0) text += fmt::format(" KEEP {}", rule.keep);
  }
  for (const auto& [word, function] : kAggregateNames) {
    if (function == family.aggregate) text += fmt::format(" AGGREGATE {}", word);
  }
  return text;
}

// Returns the options of a table that Hypertable lacks.
std::string ExtraOptions(const Schema& schema) {
  std::string text;
  if (schema.change_stream_seconds != 0)
    text += " CHANGE_STREAM " + Spelled(std::chrono::seconds(schema.change_stream_seconds));
  for (const auto& [word, granularity] : kGranularityNames) {
    if (granularity == schema.granularity && granularity != Granularity::kNanoseconds)
      text += fmt::format(" GRANULARITY {}", word);
  }
  if (schema.deletion_protection) text += " DELETION_PROTECTION ON";
  return text;
}

std::string TypedSchemaToSql(std::string_view table, const Schema& schema) {
  const auto name_of = [](const Family& column) {
    return IsWord(column.name) && !EqualsIgnoringCase(column.name, "INDEX")
               ? column.name
               : QuotedName(column.name);
  };
  const TableShape shape(schema);
  std::vector<std::string> lines;
  for (const Family& column : shape.columns()) {
    if (column.name == kGeneratedKey) continue;
    lines.push_back(fmt::format("{} {}{}{}", name_of(column), column.type.Name(),
                                column.not_null ? " NOT NULL" : "",
                                OwnOptions(column.options, schema.family_defaults)));
    if (column.value_index) lines.back() += ", INDEX " + QuotedName(column.name);
    if (column.qualifier_index) lines.back() += ", QUALIFIER INDEX " + QuotedName(column.name);
  }
  std::vector<std::string> key;
  for (const size_t position : shape.key()) key.push_back(name_of(shape.columns()[position]));
  if (!shape.has_generated_key())
    lines.push_back(fmt::format("PRIMARY KEY ({})", absl::StrJoin(key, ", ")));
  for (const AccessGroup& group : schema.groups) {
    if (group.name == kDefaultGroup && group.options == schema.group_defaults) continue;
    std::vector<std::string> members;
    for (const Family& column : shape.columns()) {
      if (column.group == group.name && column.name != kGeneratedKey)
        members.push_back(name_of(column));
    }
    lines.push_back(fmt::format("ACCESS GROUP {} ({}){}", Spelled(group.name),
                                absl::StrJoin(members, ", "), Spelled(group.options)));
  }
  return fmt::format("CREATE TABLE {} (\n  {}\n){}{}{};\n", WordOrQuoted(table),
                     absl::StrJoin(lines, ",\n  "), Spelled(schema.group_defaults),
                     OwnOptions(schema.family_defaults, {.max_versions = 1}), ExtraOptions(schema));
}

}  // namespace

std::string SchemaToHql(std::string_view table, const Schema& schema) {
  if (schema.is_typed()) return TypedSchemaToSql(table, schema);
  std::vector<std::string> lines;
  std::vector<std::string> group_lines;
  std::string types;  // Within CREATE TABLE they would make a typed table.
  for (const AccessGroup& group : schema.groups) {
    std::vector<std::string> names;
    for (const Family& family : schema.families) {
      if (family.dropped || family.group != group.name) continue;
      const std::string& name = names.emplace_back(Spelled(family.name));
      std::string& line = lines.emplace_back(name + Spelled(family.options) + ExtraOptions(family));
      if (family.value_index) line += ", INDEX " + name;
      if (family.qualifier_index) line += ", QUALIFIER INDEX " + name;
      if (family.type != DataType())
        types += fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE {};\n", Spelled(table), name,
                             family.type.Name());
    }
    group_lines.push_back(fmt::format("ACCESS GROUP {} ({}){}{}", Spelled(group.name),
                                      absl::StrJoin(names, ", "), Spelled(group.options),
                                      Spelled(group.defaults)));
  }
  lines.insert(lines.end(), group_lines.begin(), group_lines.end());
  const int32_t interval = schema.group_commit_interval_ms;
  return fmt::format(
      "CREATE TABLE {} (\n  {}\n){}{}{}{};\n{}", Spelled(table), absl::StrJoin(lines, ",\n  "),
      interval == 0 ? "" : fmt::format(" GROUP_COMMIT_INTERVAL {}", interval),
      Spelled(schema.group_defaults), Spelled(schema.family_defaults), ExtraOptions(schema), types);
}

std::string IndexToHql(std::string_view table, const IndexDefinition& index) {
  std::string text =
      fmt::format("CREATE {}INDEX {} ON {} ({})",
                  index.suffix   ? "SUFFIX "
                  : index.unique ? "UNIQUE "
                                 : "",
                  WordOrQuoted(index.name), WordOrQuoted(table), Listed(index.columns));
  if (!index.order_by.empty()) text += " ORDER BY " + Listed(index.order_by);
  if (!index.include.empty()) text += fmt::format(" INCLUDE ({})", Listed(index.include));
  return text;
}

}  // namespace colonnade::hql
