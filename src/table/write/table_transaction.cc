#include "table/write/table_transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "exec/log.h"
#include "model/mutation_rules.h"
#include "model/text.h"
#include "table/maintenance/finish_erase.h"
#include "table/maintenance/pack_rows.h"
#include "table/write/drafted_row.h"
#include "table/write/index_update.h"
#include "table/write/later_revisions.h"

namespace colonnade {
namespace {

bool NamesTime(const Mutation& mutation) {
  return mutation.timestamp != kAutoTimestamp && mutation.timestamp != kCommitTimestamp;
}

// Throws kFailedExpectation if an edit of a conditional write is lost, or leaves a value that was
// tested in front, which would let the next client win too.
void CheckTookEffect(std::string_view row, const Edit& edit, RowEditor::Outcome outcome,
                     const std::vector<Expectation>& expected) {
  if (outcome == RowEditor::Outcome::kApplied) return;
  const bool was_tested = std::ranges::any_of(expected, [&edit](const Expectation& column) {
    return column.family == edit.family->name && column.qualifier == edit.qualifier;
  });
  if (outcome == RowEditor::Outcome::kStoredBehind && !was_tested) return;
  throw Error(Code::kFailedExpectation,
              fmt::format("the conditional write of {} in the row {} would not take effect: "
                          "another version, a delete or the TTL hides a cell of its timestamp",
                          Quoted(edit.family->name), Quoted(row)));
}

}  // namespace

void TableTransaction::Run(Core& core, TableState& table, std::span<const std::string_view> rows,
                           Durability durability, std::span<const Mutation> mutations,
                           absl::FunctionRef<void(TableTransaction&)> body) {
  Arena values;
  Transact(core, table, rows, durability,
           [&](Transaction& txn, const Layout& layout, Claims& claims, bool may_pack) {
             TableTransaction transaction(txn, table, layout, core.expiry.Now(), mutations, values,
                                          may_pack);
             body(transaction);
             transaction.unique_.Finish(transaction.view_, claims);
             return std::move(transaction.postponed_);
           });
}

void TableTransaction::ReadAndWrite(Core& core, TableState& table,
                                    std::span<const std::string_view> rows, Reader read) {
  Arena values;
  Transact(core, table, rows, Durability::kDurable,
           [&](Transaction& txn, const Layout& layout, Claims& claims, bool may_pack) {
             const Timestamp now = core.expiry.Now();
             const std::span<const Mutation> mutations =
                 read(TableView(txn, table, layout, now), claims);
             claims.Check();
             TableTransaction transaction(txn, table, layout, now, mutations, values, may_pack);
             const RowOrder order(mutations);
             for (size_t at = 0; at < order.rows().size(); ++at)
               transaction.ApplyRow(order.rows()[at], order.PositionsOf(at));
             transaction.unique_.Finish(transaction.view_, claims);
             return std::move(transaction.postponed_);
           });
}

void TableTransaction::Transact(Core& core, TableState& table,
                                std::span<const std::string_view> rows, Durability durability,
                                absl::FunctionRef<std::vector<PendingErase>(
                                    Transaction&, const Layout&, Claims&, bool may_pack)>
                                    attempt) {
  std::vector<PendingErase> postponed;
  Claims claims(rows);
  const bool may_pack = !core.packing || core.packing();
  const auto body = [&](Transaction& txn, const Layout& layout) {
    postponed = attempt(txn, layout, claims, may_pack);
    claims.Check();
    if (!postponed.empty()) core.catalog.NotePendingErase(table);
  };
  while (true) {
    try {
      core.catalog.Transact(table, claims.rows(), durability, Catalog::Writes::kOfUsers, body);
      break;
    } catch (const Claims::TooFew&) {
      claims.Grow();
    }
  }
  table.changed_since_sweep = true;
  if (core.packing && may_pack) PackRows(core, table, rows);
  try {
    for (const PendingErase& erase : postponed) FinishErase(core, table, erase, {});
  } catch (const Error& error) {
    // The commit stands, and the delete acts. A sweep frees the space.
    LogWarning(fmt::format("a large delete in {} is unfinished: {}", table.path(), error.what()));
  }
}

TableTransaction::TableTransaction(Transaction& txn, const TableState& table, const Layout& layout,
                                   Timestamp now, std::span<const Mutation> mutations,
                                   Arena& values, bool may_pack)
    : txn_(txn),
      view_(txn, table, layout, now),
      mutations_(mutations),
      values_(values),
      may_pack_(may_pack && layout.shape()),
      first_revision_(txn.DrawTimestamps(mutations.size())),
      clock_is_behind_(txn.clock_is_behind()) {}

void TableTransaction::ApplyRow(std::string_view row, std::span<const uint32_t> positions,
                                const std::vector<Expectation>* expected) {
  assert(!positions.empty() && mutations_[positions.front()].row == row);
  const bool is_conditional = expected != nullptr;
  BeginRow(row, positions);
  const std::vector<const IndexLayout*> indexes = TouchedIndexes(positions);
  const bool checks_not_null = MayBreakNotNull(view_.layout, mutations_, positions);
  const bool may_be_blind = !is_conditional && !checks_not_null && indexes.empty();
  // An update of a few columns is not worth a look at its row.
  const bool is_small_update =
      may_be_blind && 2 * mutations_.size() <= view_.layout.families().size();
  if (!is_small_update && WriteIfNew(row, positions)) return;
  if (may_be_blind && NeedsNoRead(row, positions)) {
    WriteBlind(row, positions);
    return;
  }
  RowEditor editor(txn_, view_, row, postponed_);
  IndexUpdate entries(txn_, view_, editor.draft(), EncodePart(row), indexes);
  for (const uint32_t position : positions) {
    std::optional<Edit> edit = EditAt(position);
    if (!edit) continue;
    edit->is_conditional = is_conditional;
    const RowEditor::Outcome outcome = editor.Apply(*edit);
    if (is_conditional) CheckTookEffect(row, *edit, outcome, *expected);
  }
  entries.Finish(unique_);
  if (!checks_not_null) return;
  DraftedRow drafted(view_, EncodePart(row), editor.draft());
  CheckNotNull(view_.layout, drafted);
}

void TableTransaction::BeginRow(std::string_view row, std::span<const uint32_t> positions) {
  for (const uint32_t position : positions) {
    const Mutation& mutation = mutations_[position];
    if (NamesTime(mutation)) txn_.NoteTimestamp(row, mutation.timestamp);
  }
  const bool meets_later_revision =
      clock_is_behind_ && MeetsLaterRevision(view_, mutations_, positions, first_revision_);
  if (meets_later_revision && !first_highest_revision_) {
    first_highest_revision_ = txn_.DrawHighestTimestamps(mutations_.size());
  }
  row_first_revision_ = meets_later_revision ? *first_highest_revision_ : first_revision_;
}

std::vector<const IndexLayout*> TableTransaction::TouchedIndexes(
    std::span<const uint32_t> positions) const {
  std::vector<const IndexLayout*> indexes;
  for (const IndexLayout& index : view_.layout.indexes()) {
    if (std::ranges::any_of(positions,
                            [&](uint32_t at) { return Touches(mutations_[at], index); })) {
      indexes.push_back(&index);
    }
  }
  return indexes;
}

bool TableTransaction::WriteIfNew(std::string_view row, std::span<const uint32_t> positions) {
  if (!may_pack_) return false;
  const Timestamp bound = txn_.TimestampBound(row);
  edits_.clear();
  for (const uint32_t position : positions) {
    const std::optional<Edit> edit = EditAt(position);
    if (!edit || !NewRows::Takes(*edit) ||
        (edit->version.timestamp <= bound && TableHasTombstones()) ||
        edit->family->HasExpired(edit->version.timestamp, view_.now))
      return false;
    edits_.push_back(*edit);
  }
  if (!stored_rows_)
    stored_rows_.emplace(view_, row, std::ranges::max(mutations_, {}, &Mutation::row).row);
  const std::string row_part = EncodePart(row);
  if (stored_rows_->IsStored(row_part)) return false;
  new_rows_.Write(row_part, edits_);
  return true;
}

void TableTransaction::WriteBlind(std::string_view row, std::span<const uint32_t> positions) {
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
  const Timestamp revision = row_first_revision_ + position;
  Edit edit{mutation.kind,
            family,
            mutation.qualifier,
            {NamesTime(mutation) ? mutation.timestamp : revision, revision, mutation.value},
            /*is_automatic=*/mutation.timestamp == kAutoTimestamp};
  if (mutation.kind != CellKind::kInsert || family->definition->type == mutation.type) return edit;
  const std::optional<std::string> stored = StoredTextOf(
      *family->definition, mutation.value, view_.layout.row_shape().TextOfKey(mutation.row));
  edit.version.value = values_.Copy(stored.value_or(""));
  if (!stored) edit.kind = CellKind::kDeleteColumn;
  return edit;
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
    const bool may_have_rival = timestamp <= bound || timestamp < highest;
    if (may_have_rival && (edit->family->timestamp_in_value || edit->MustComeFirst())) return false;
    if (timestamp <= bound && TableHasTombstones()) return false;
    highest = std::max(highest, timestamp);
  }
  return true;
}

bool TableTransaction::TableHasTombstones() {
  if (!has_tombstones_) has_tombstones_ = txn_.NewCursor(view_.layout.tombstones(), {})->valid();
  return *has_tombstones_;
}

}  // namespace colonnade
