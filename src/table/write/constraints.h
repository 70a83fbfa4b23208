#pragma once

#include <absl/functional/function_ref.h>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "table/cells/row_contents.h"
#include "table/write/claims.h"
#include "table/write/mutation.h"

// NOT NULL and UNIQUE of typed tables, which every write checks as it commits.
namespace colonnade {

// Whether the mutations of one row could leave it without a column that is NOT NULL. Throws
// kConstraintViolation if they would make it outlive such a column.
bool MayBreakNotNull(const Layout& layout, std::span<const Mutation> mutations,
                     std::span<const uint32_t> positions);
// Throws kConstraintViolation if the row exists, and lacks such a column.
void CheckNotNull(const Layout& layout, RowContents& row);

// Returns the start of an entry's key that no other entry of a unique index may have, or nullopt if
// one of the index's columns is NULL there.
std::optional<std::string_view> UniquePrefixOf(const IndexLayout& index, std::string_view key);

// Claims a unique value, so that no other transaction can add it, and calls `visit` with the key of
// each live entry that has it in store.
void VisitHolders(const TableView& view, const IndexLayout& index, std::string_view prefix,
                  Claims& claims, absl::FunctionRef<void(std::string_view key)> visit);

// Returns the error for a row whose values in a unique index are those of another.
Error RepeatedValue(const Layout& layout, const IndexLayout& index, std::string_view key,
                    std::string_view other_key);

// The changes of one transaction to its table's unique indexes. They are checked together at its
// end, so rows may exchange their values.
class UniqueCheck {
 public:
  void NoteErased(const IndexLayout& index, std::string key) {
    erased_.emplace(&index, std::move(key));
  }
  void NoteAdded(const IndexLayout& index, std::string key) {
    added_.emplace(&index, std::move(key));
  }

  // Throws kConstraintViolation if two rows would have one value.
  void Finish(const TableView& view, Claims& claims) const;

 private:
  using Entry = std::pair<const IndexLayout*, std::string>;

  std::set<Entry> erased_;
  std::set<Entry> added_;
};

}  // namespace colonnade
