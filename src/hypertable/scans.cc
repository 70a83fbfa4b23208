#include "hypertable/scans.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/path.h"
#include "model/pattern_matcher.h"
#include "model/text.h"

namespace colonnade::hypertable {
namespace {

// Whether Hypertable would look the pattern up in an index.
bool IsIndexable(const Pattern& pattern) {
  if (pattern.kind == Pattern::Kind::kRegex) return !LeadingLiteral(pattern.text).empty();
  return pattern.kind != Pattern::Kind::kAny;
}

}  // namespace

ScanSpec LowerScan(ScanSpec spec, const Table& table) {
  if (spec.predicates.empty()) return spec;
  const Schema schema = table.GetSchema();
  bool by_values = true;
  bool by_qualifiers = true;
  for (const ColumnPredicate& predicate : spec.predicates) {
    const Family* const family = schema.FindFamily(predicate.family);
    if (family == nullptr || family->options.counter.value_or(false)) return spec;
    by_values &= family->value_index && IsIndexable(predicate.value);
    by_qualifiers &= family->qualifier_index && IsIndexable(predicate.qualifier) &&
                     predicate.value.kind == Pattern::Kind::kAny;
  }
  spec.predicates_select_rows = by_values || by_qualifiers;
  if (spec.predicates_select_rows) return spec;

  for (const ColumnSelector& column : spec.columns) {
    if (schema.FindFamily(column.family) == nullptr) break;
    if (std::ranges::count(spec.predicates, column.family, &ColumnPredicate::family) != 0) continue;
    throw Error(Code::kHqlParseError,
                fmt::format("the selected column {} must be in a predicate, since no index "
                            "serves the predicates; SELECT ROWS has no such rule",
                            Quoted(column.family)));
  }
  return spec;
}

bool IsIndexTable(std::string_view path) { return BaseName(path).starts_with('^'); }

IndexTable OpenIndexTable(Database& database, std::string_view path) {
  assert(IsIndexTable(path));
  std::string_view name = BaseName(path);
  const bool of_qualifiers = ConsumePrefix(name, "^^");
  if (!of_qualifiers) name.remove_prefix(1);
  IndexTable index{database.OpenTable(JoinPath(ParentPath(path), name))};
  for (const Family& family : index.table->GetSchema().families) {
    if (of_qualifiers ? family.qualifier_index : family.value_index)
      index.families.push_back(family.name);
  }
  if (index.families.empty()) throw Error(Code::kTableNotFound, Quoted(path) + " names no index");
  return index;
}

}  // namespace colonnade::hypertable
