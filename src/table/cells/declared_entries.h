#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/cells/row_contents.h"

// The entry that a row has in a declared index (docs/format.md):
//
//   key:    the row's order key, after an empty part if the index has every row
//   value:  the first column's timestamp, if that has a TTL, and then any copies
namespace colonnade {

struct DeclaredEntry {
  std::string key = {};
  std::string value = {};

  bool operator==(const DeclaredEntry&) const = default;
};

// Returns the bytes that come before the order key in each of the index's keys.
inline std::string_view LeadOf(const IndexLayout& index) {
  return index.first_family == nullptr ? std::string_view(&kPartEnd, 1) : std::string_view();
}

// Returns the entry that the row should have in the index, or nullopt if it should have none.
std::optional<DeclaredEntry> EntryOf(const IndexLayout& index, RowContents& row);
// Returns the key of the entry that the row may have in store, dead or alive. An entry whose first
// column has expired is not found; it is never read, and a sweep erases it.
std::optional<std::string> StoredKeyOf(const IndexLayout& index, RowContents& row);

// Returns the row of an entry, as a part.
std::string RowPartOfEntry(const IndexLayout& index, std::string_view key);
// Returns the row of an entry, as a row key.
std::string RowOfEntry(const IndexLayout& index, std::string_view key);

// Returns whether an entry of the index can outlive its cells, as it does when they expire or their
// family is dropped.
bool MayHoldDeadEntries(const IndexLayout& index, const Layout& layout);
// Returns whether a stored entry still stands for live cells. REQUIRES: MayHoldDeadEntries().
bool IsLive(const IndexLayout& index, const TableView& view, std::string_view key,
            std::string_view value);

// The current version of one of an index's columns. A counter's value is its decimal total.
struct CopiedColumn {
  std::optional<StoredVersion> version = {};
  // Whether the family has no other column in the row. It is known only of unqualified columns.
  bool is_alone = false;
};

// Returns the cell that a copy of one of the index's columns stands for.
inline CellView CellOf(const IndexLayout& index, size_t column, const StoredVersion& version,
                       std::string_view row) {
  return {row,
          index.columns[column].family->name,
          index.columns[column].qualifier,
          version.value,
          version.timestamp,
          CellKind::kInsert,
          version.revision};
}

// Replaces `copies` with one for each of the index's columns. They view `value`.
void DecodeCopies(const IndexLayout& index, std::string_view value,
                  std::vector<CopiedColumn>& copies);

}  // namespace colonnade
