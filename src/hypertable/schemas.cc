#include "hypertable/schemas.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/error.h"

namespace colonnade::hypertable {

Schema WithExtrasOf(const Schema& current, Schema schema) {
  schema.change_stream_seconds = current.change_stream_seconds;
  schema.granularity = current.granularity;
  schema.deletion_protection = current.deletion_protection;
  schema.split_rows = current.split_rows;
  for (Family& family : schema.families) {
    const auto before = std::ranges::find(current.families, family.id, &Family::id);
    if (before == current.families.end()) continue;
    family.gc_rules = before->gc_rules;
    family.aggregate = before->aggregate;
    family.annotation = before->annotation;
    family.field = before->field;
  }
  return schema;
}

void CheckFamilyCount(const Schema& schema) {
  if (schema.families.size() <= kMaxFamilies) return;
  throw Error(
      Code::kTooManyFamilies,
      fmt::format("a table has at most {} column families, dropped ones included", kMaxFamilies));
}

}  // namespace colonnade::hypertable
