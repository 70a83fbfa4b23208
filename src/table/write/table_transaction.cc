#include "table/write/table_transaction.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/log.h"
#include "table/upkeep/erase_steps.h"
#include "table/write/index_update.h"

namespace colonnade {

void TableTransaction::Run(Core& core, TableState& table, std::span<const std::string_view> rows,
                           Durability durability, std::span<const Mutation> mutations,
                           absl::FunctionRef<void(TableTransaction&)> body) {
  std::vector<PendingErase> postponed;
  core.catalog.Transact(table, rows, durability, Catalog::Writes::kOfUsers,
                        [&](Transaction& txn, const Layout& layout) {
                          TableTransaction transaction(txn, table, layout, core.clock(), mutations);
                          body(transaction);
                          postponed = std::move(transaction.postponed_);
                          if (!postponed.empty()) core.catalog.NotePendingErase(table);
                        });
  table.changed_since_sweep = true;
  try {
    for (const PendingErase& erase : postponed) FinishErase(core, table, erase, {});
  } catch (const Error& error) {
    // The commit stands, and the delete acts. A sweep frees the space.
    LogWarning(fmt::format("a large delete in {} is unfinished: {}", table.path(), error.what()));
  }
}

TableTransaction::TableTransaction(Transaction& txn, const TableState& table, const Layout& layout,
                                   Timestamp now, std::span<const Mutation> mutations)
    : txn_(txn),
      view_(txn, table, layout, now),
      mutations_(mutations),
      first_revision_(txn.DrawTimestamps(mutations.size())) {}

void TableTransaction::ApplyRow(std::string_view row, std::span<const uint32_t> positions) {
  for (const uint32_t position : positions) {
    const Timestamp timestamp = mutations_[position].timestamp;
    if (timestamp != kAutoTimestamp && timestamp != kCommitTimestamp)
      txn_.NoteTimestamp(row, timestamp);
  }
  std::vector<const IndexLayout*> indexes;
  for (const IndexLayout& index : view_.layout.indexes()) {
    if (std::ranges::any_of(positions,
                            [&](uint32_t at) { return Touches(mutations_[at], index); })) {
      indexes.push_back(&index);
    }
  }
  if (!indexes.empty() || !NeedsNoRead(row, positions)) {
    RowEditor editor(txn_, view_, row, postponed_);
    IndexUpdate entries(txn_, view_, editor.draft(), EncodePart(row), indexes);
    for (const uint32_t position : positions) {
      if (const std::optional<Edit> edit = EditAt(position)) editor.Apply(*edit);
    }
    return entries.Finish();
  }
  key_.clear();
  AppendPart(key_, row);
  const size_t row_size = key_.size();
  for (const uint32_t position : positions) {
    const Edit edit = *EditAt(position);
    key_.resize(row_size);
    key_ += static_cast<char>(edit.family->id);
    AppendPart(key_, edit.qualifier);
    AppendVersion(key_, *edit.family, edit.version.timestamp);
    PutVersion(txn_, *edit.family, key_, edit.version);
  }
}

std::optional<std::string> TableTransaction::CurrentValue(std::string_view row,
                                                          std::string_view family,
                                                          std::string_view qualifier) {
  const FamilyLayout& layout = view_.layout.GetFamily(family, Code::kUnknownFamily);
  StoredRow stored(view_, EncodePart(row));
  const std::optional<StoredVersion>& current = stored.Current(layout, qualifier);
  return current ? std::optional<std::string>(current->value) : std::nullopt;
}

std::optional<Edit> TableTransaction::EditAt(uint32_t position) const {
  const Mutation& mutation = mutations_[position];
  const FamilyLayout* const family = view_.layout.FindFamily(mutation.family);
  if (family == nullptr && mutation.kind != CellKind::kDeleteRow) return std::nullopt;
  const Timestamp revision = first_revision_ + position;
  const bool is_automatic = mutation.timestamp == kAutoTimestamp;
  const Timestamp timestamp =
      is_automatic || mutation.timestamp == kCommitTimestamp ? revision : mutation.timestamp;
  return Edit{mutation.kind,
              family,
              mutation.qualifier,
              {timestamp, revision, mutation.value},
              is_automatic};
}

// An insert into a plain family can simply be stored if nothing in the row is newer. Where each
// version has a key of its own, it is enough that no tombstone can hide it.
bool TableTransaction::NeedsNoRead(std::string_view row, std::span<const uint32_t> positions) {
  const Timestamp bound = txn_.TimestampBound(row);
  Timestamp highest = bound;
  for (const uint32_t position : positions) {
    const std::optional<Edit> edit = EditAt(position);
    if (!edit || edit->kind != CellKind::kInsert || !edit->family->is_plain()) return false;
    const Timestamp timestamp = edit->version.timestamp;
    if (edit->family->timestamp_in_value ? timestamp <= bound || timestamp < highest
                                         : timestamp <= bound && TableHasTombstones()) {
      return false;
    }
    highest = std::max(highest, timestamp);
  }
  return true;
}

bool TableTransaction::TableHasTombstones() {
  if (!has_tombstones_) has_tombstones_ = txn_.NewCursor(view_.layout.tombstones(), {})->valid();
  return *has_tombstones_;
}

}  // namespace colonnade
