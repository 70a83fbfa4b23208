#include "table/write/constraints.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "table/cells/declared_entries.h"

namespace colonnade {

bool MayBreakNotNull(const Layout& layout, std::span<const Mutation> mutations,
                     std::span<const uint32_t> positions) {
  if (layout.required_families().empty()) return false;
  const auto is_plain_insert = [&](uint32_t at) {
    return mutations[at].kind == CellKind::kInsert && mutations[at].timestamp == kAutoTimestamp;
  };
  const bool inserts = std::ranges::any_of(
      positions, [&](uint32_t at) { return mutations[at].kind == CellKind::kInsert; });
  bool writes_all = true;
  for (const FamilyLayout* family : layout.required_families()) {
    if (std::ranges::any_of(positions, [&](uint32_t at) {
          return mutations[at].family == family->id && mutations[at].qualifier.empty();
        }))
      continue;
    writes_all = false;
    if (!inserts || family->ttl_nanoseconds == 0) continue;
    throw Error(Code::kConstraintViolation,
                fmt::format("the column {} is NOT NULL, and would expire before the row {}: write "
                            "it too, or use UPDATE",
                            Quoted(family->name),
                            Quoted(layout.shape()->TextOfKey(mutations[positions.front()].row))));
  }
  return !writes_all || !std::ranges::all_of(positions, is_plain_insert);
}

void CheckNotNull(const Layout& layout, RowContents& row) {
  for (const FamilyLayout* family : layout.required_families()) {
    if (row.Current(*family, {})) continue;
    if (!row.IsLive()) return;
    throw Error(Code::kConstraintViolation,
                fmt::format("the column {} is NOT NULL, and the row {} has no value for it",
                            Quoted(family->name), Quoted(layout.shape()->TextOfKey(row.row()))));
  }
}

std::optional<std::string_view> UniquePrefixOf(const IndexLayout& index, std::string_view key) {
  size_t size = LeadOf(index).size();
  for (size_t left = index.definition().columns.size(); left > 0; --left) {
    const size_t part = PartSize(key.substr(size));
    if (part <= 1) return std::nullopt;
    size += part;
  }
  return key.substr(0, size);
}

void VisitHolders(const TableView& view, const IndexLayout& index, std::string_view prefix,
                  Claims& claims, absl::FunctionRef<void(std::string_view key)> visit) {
  // If this is a real row too, or long values share it, writers merely wait for each other.
  constexpr size_t kClaimedBytes = 200;
  claims.Need(fmt::format("{}unique {} {}", kNamePrefix, index.record->space.id,
                          prefix.substr(0, kClaimedBytes)));
  const bool may_be_dead = index.first_family != nullptr && MayHoldDeadEntries(index, view.layout);
  for (const auto cursor = view.reader.NewCursor(index.record->space, KeyRange::Prefix(prefix));
       cursor->valid(); cursor->Next()) {
    if (!may_be_dead || IsLive(index, view, cursor->key(), cursor->value())) visit(cursor->key());
  }
}

Error RepeatedValue(const Layout& layout, const IndexLayout& index, std::string_view key,
                    std::string_view other_key) {
  const auto row_of = [&](std::string_view entry) {
    return Quoted(layout.shape()->TextOfKey(RowOfEntry(index, entry)));
  };
  std::string columns;
  for (const IndexedColumn& indexed : index.definition().columns)
    columns += (columns.empty() ? "" : ", ") + indexed.column.family;
  return {Code::kConstraintViolation,
          fmt::format("the rows {} and {} have the same {}, which the unique index {} forbids",
                      row_of(other_key), row_of(key), columns, Quoted(index.definition().name))};
}

void UniqueCheck::Finish(const TableView& view, Claims& claims) const {
  const Entry* previous = nullptr;
  for (const Entry& entry : added_) {
    const IndexLayout& index = *entry.first;
    const std::string& key = entry.second;
    const std::optional<std::string_view> prefix = UniquePrefixOf(index, key);
    if (!prefix) continue;
    if (previous != nullptr && previous->first == &index && previous->second.starts_with(*prefix)) {
      throw RepeatedValue(view.layout, index, key, previous->second);
    }
    previous = &entry;
    VisitHolders(view, index, *prefix, claims, [&](std::string_view other) {
      if (other != key && !erased_.contains({&index, std::string(other)}))
        throw RepeatedValue(view.layout, index, key, other);
    });
  }
}

}  // namespace colonnade
