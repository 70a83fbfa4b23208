#include "table/cells/declared_entries.h"

#include <algorithm>
#include <cassert>

#include "model/gc_rules.h"

namespace colonnade {
namespace {

constexpr uint8_t kIsPresent = 1;
constexpr uint8_t kIsAlone = 2;

const std::optional<StoredVersion>& Current(const IndexLayout& index, const ColumnName& name,
                                            RowContents& row) {
  const IndexLayout::Column& column = index.columns[index.Find(name)];
  return row.Current(*column.family, column.qualifier);
}

void AppendCopy(const IndexLayout::Column& column, RowContents& row, std::string& value) {
  const std::optional<StoredVersion>& version = row.Current(*column.family, column.qualifier);
  // With a TTL, a column could become alone without a write.
  const bool is_alone = column.qualifier.empty() && column.family->ttl_nanoseconds == 0 &&
                        !row.HasQualifiedColumn(*column.family);
  value += static_cast<char>((version ? kIsPresent : 0) | (is_alone ? kIsAlone : 0));
  if (!version) return;
  AppendInt64(value, version->timestamp);
  AppendInt64(value, version->revision);
  AppendUint64(value, version->value.size());
  value += version->value;
}

}  // namespace

std::optional<std::string> StoredKeyOf(const IndexLayout& index, RowContents& row) {
  if (index.first_family != nullptr && !Current(index, index.key.front().term.column, row)) {
    return std::nullopt;
  }
  std::string key(LeadOf(index));
  for (const SortKey& part : index.key) {
    if (part.term.kind == Term::Kind::kRow) {
      AppendOrdered(key, row.row(), part);
    } else {
      const std::optional<StoredVersion>& version = Current(index, part.term.column, row);
      AppendOrdered(key, version ? Field(version->value) : std::nullopt, part);
    }
  }
  return key;
}

std::optional<DeclaredEntry> EntryOf(const IndexLayout& index, RowContents& row) {
  std::optional<std::string> key = StoredKeyOf(index, row);
  if (!key || (index.first_family == nullptr && !row.IsLive())) return std::nullopt;
  DeclaredEntry entry{*std::move(key)};
  // Leaving the timestamp out spares the entry when its value is written again.
  if (index.first_family != nullptr && index.first_family->ttl_nanoseconds != 0) {
    AppendInt64(entry.value, Current(index, index.key.front().term.column, row)->timestamp);
  }
  if (!index.has_copies()) return entry;
  for (const IndexLayout::Column& column : index.columns) AppendCopy(column, row, entry.value);
  return entry;
}

std::string RowPartOfEntry(const IndexLayout& index, std::string_view key) {
  return RowPartOfOrderKey(key.substr(LeadOf(index).size()), index.key);
}

std::string RowOfEntry(const IndexLayout& index, std::string_view key) {
  return RowOf(RowPartOfEntry(index, key));
}

bool MayHoldDeadEntries(const IndexLayout& index, const Layout& layout) {
  if (layout.shape() && !layout.has_ttl()) return false;  // A row keeps its key's cells.
  if (index.first_family != nullptr) return index.first_family->ttl_nanoseconds != 0;
  return std::ranges::any_of(layout.record().schema.families, [](const Family& family) {
    return family.dropped || TtlOf(family) != 0;
  });
}

bool IsLive(const IndexLayout& index, const TableView& view, std::string_view key,
            std::string_view value) {
  if (index.first_family != nullptr) {
    assert(index.first_family->ttl_nanoseconds != 0);
    return !index.first_family->HasExpired(ConsumeInt64(value), view.now);
  }
  // A sort key that is not missing is a cell that cannot have expired.
  const char missing = index.key.front().descending ? static_cast<char>(~kPartEnd) : kPartEnd;
  if (index.key.size() > 1 && key[LeadOf(index).size()] != missing) return true;
  return StoredRow(view, RowPartOfEntry(index, key)).IsLive();
}

void DecodeCopies(const IndexLayout& index, std::string_view value,
                  std::vector<CopiedColumn>& copies) {
  if (index.first_family != nullptr && index.first_family->ttl_nanoseconds != 0) {
    ConsumeInt64(value);
  }
  copies.assign(index.columns.size(), {});
  for (CopiedColumn& copy : copies) {
    const uint8_t flags = ConsumeByte(value);
    copy.is_alone = (flags & kIsAlone) != 0;
    if ((flags & kIsPresent) == 0) continue;
    copy.version = {ConsumeInt64(value), ConsumeInt64(value)};
    const size_t size = ConsumeUint64(value);
    if (size > value.size()) ThrowTruncatedEncoding();
    copy.version->value = value.substr(0, size);
    value.remove_prefix(size);
  }
}

}  // namespace colonnade
