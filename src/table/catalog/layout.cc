#include "table/catalog/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "model/gc_rules.h"
#include "model/text.h"

namespace colonnade {
namespace {

std::atomic<uint64_t> last_number = 0;

FamilyLayout LayOut(const Family& family, const TableRecord& record) {
  const FamilyOptions& options = family.options;
  FamilyLayout layout{
      .definition = &family,
      .id = static_cast<uint8_t>(family.id),
      .name = family.name,
      .space = record.groups.at(family.group),
      .max_versions = MaxVersionsOf(family),
      .ttl_nanoseconds = TtlOf(family),
      .aged_rules = GcRulesOf(family),
      .oldest_first = options.oldest_first.value_or(false),
      .is_counter = options.counter.value_or(false),
  };
  std::erase_if(layout.aged_rules,
                [](const GcRule& rule) { return rule.keep == 0 || rule.age_microseconds == 0; });
  layout.timestamp_in_value = layout.is_counter || layout.max_versions == 1;
  for (const FamilyIndex& index : record.family_indexes) {
    if (index.family == family.id) layout.family_indexes.push_back(index);
  }
  return layout;
}

IndexLayout LayOut(const DeclaredIndex& index, const Layout& table) {
  IndexLayout layout{.record = &index,
                     .key = KeyOf(index.definition),
                     .is_readable = index.ready && !index.IsOutdated(table.record().schema)};
  for (const ColumnName* name : ColumnsOf(index.definition)) {
    if (layout.Find(*name) < layout.columns.size()) continue;
    layout.columns.push_back({table.FindFamily(name->family), name->qualifier});
  }
  // A typed table lists the rows that lack the first column too, so that the index serves ORDER BY.
  // That cannot be if cells expire, because no write would move such a row.
  const bool has_every_row =
      index.definition.columns.empty() || (table.shape() && !table.has_ttl());
  if (!has_every_row) layout.first_family = layout.columns.front().family;
  std::ranges::sort(layout.columns, {}, [](const IndexLayout::Column& column) {
    return std::pair(column.family->id, column.qualifier);
  });
  return layout;
}

int64_t NanosecondsOf(Granularity granularity) {
  if (granularity == Granularity::kMilliseconds) return 1'000'000;
  return granularity == Granularity::kMicroseconds ? 1000 : 1;
}

}  // namespace

bool FamilyLayout::IsSurplus(int64_t versions_before, Timestamp timestamp, Timestamp now) const {
  return (max_versions != 0 && versions_before >= max_versions) ||
         std::ranges::any_of(aged_rules, [&](const GcRule& rule) {
           return versions_before >= rule.keep && timestamp < now - AgeNanoseconds(rule);
         });
}

size_t IndexLayout::Find(const ColumnName& name) const {
  const auto is_it = [&name](const Column& column) {
    return column.family->name == name.family && column.qualifier == name.qualifier;
  };
  return std::ranges::find_if(columns, is_it) - columns.begin();
}

uint64_t Layout::LastNumber() { return last_number; }

Layout::Layout(TableRecord record)
    : number_(++last_number),
      record_(std::move(record)),
      granule_(NanosecondsOf(record_.schema.granularity)),
      row_shape_(std::make_shared<const TableShape>(record_.schema)) {
  for (const Family& family : record_.schema.families) {
    if (!family.dropped) families_.push_back(LayOut(family, record_));
  }
  std::ranges::sort(families_, {}, &FamilyLayout::id);
  for (const FamilyLayout& family : families_) {
    by_id_.resize(family.id);
    by_id_.push_back(&family);
    by_name_[family.name] = &family;
    has_ttl_ |= family.ttl_nanoseconds != 0 || !family.aged_rules.empty();
    if (family.definition->not_null && family.definition->key_position == 0)
      required_families_.push_back(&family);
  }
  if (row_shape_->is_typed()) shape_ = row_shape_;
  for (const DeclaredIndex& index : record_.declared_indexes) {
    indexes_.push_back(LayOut(index, *this));
  }
}

const FamilyLayout* Layout::FindFamily(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const FamilyLayout& Layout::GetFamily(std::string_view name, Code code) const {
  const FamilyLayout* const family = FindFamily(name);
  if (family == nullptr) throw Error(code, fmt::format("unknown column family {}", Quoted(name)));
  return *family;
}

}  // namespace colonnade
