#include "table/write/table_transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/mutation_rules.h"
#include "model/text.h"
#include "table/write/drafted_row.h"
#include "table/write/index_update.h"
#include "table/write/later_revisions.h"

namespace colonnade {
namespace {

// Throws kFailedExpectation if an edit of a conditional write is lost, or leaves a value that was
// tested in front, which would let the next client win too.
void CheckTookEffect(std::string_view row, const Edit& edit, RowEditor::Outcome outcome,
                     const std::vector<Expectation>* expected) {
  if (outcome == RowEditor::Outcome::kApplied) return;
  const bool was_tested =
      expected != nullptr && std::ranges::any_of(*expected, [&edit](const Expectation& column) {
        return column.family == edit.family->name && column.qualifier == edit.qualifier;
      });
  if (outcome == RowEditor::Outcome::kStoredBehind && !was_tested) return;
  throw Error(Code::kFailedExpectation,
              fmt::format("the conditional write of {} in the row {} would not take effect: "
                          "another version, a delete or the TTL hides a cell of its timestamp",
                          Quoted(edit.family->name), Quoted(row)));
}

}  // namespace

TableTransaction::TableTransaction(Attempt& attempt, std::span<const Mutation> mutations)
    : attempt_(attempt),
      txn_(attempt.txn),
      view_(txn_, attempt.table, attempt.layout, attempt.now),
      mutations_(mutations),
      first_revision_(txn_.DrawTimestamps(mutations.size())),
      clock_is_behind_(txn_.clock_is_behind()) {
  if (attempt.lane != nullptr) changes_.emplace(txn_, view_, *attempt.lane, attempt.commit_id);
}

void TableTransaction::ApplyRow(std::string_view row, std::span<const uint32_t> positions,
                                const std::vector<Expectation>* expected) {
  assert(!positions.empty() && mutations_[positions.front()].row == row);
  const bool is_conditional =
      expected != nullptr ||
      std::ranges::any_of(positions, [this](uint32_t at) { return mutations_[at].is_conditional; });
  BeginRow(row, positions);
  const std::vector<const IndexLayout*> indexes = TouchedIndexes(positions);
  const bool checks_not_null = MayBreakNotNull(view_.layout, mutations_, positions);
  const bool may_be_blind = !is_conditional && !checks_not_null && indexes.empty();
  // An update of a few columns is not worth a look at its row.
  const bool is_small_update =
      may_be_blind && 2 * mutations_.size() <= view_.layout.families().size();
  if (!is_small_update && WriteIfNew(row, positions)) return;
  if (may_be_blind && !changes_ && NeedsNoRead(row, positions)) return WriteBlind(row, positions);
  EditRow(row, positions, indexes, checks_not_null, expected);
}

void TableTransaction::EditRow(std::string_view row, std::span<const uint32_t> positions,
                               const std::vector<const IndexLayout*>& indexes, bool checks_not_null,
                               const std::vector<Expectation>* expected) {
  const std::string row_part = EncodePart(row);
  RowEditor editor(txn_, view_, row, attempt_.postponed, attempt_.values);
  IndexUpdate entries(txn_, view_, editor.draft(), row_part, indexes);
  edits_.clear();
  for (const uint32_t position : positions) {
    if (const std::optional<Edit> edit = EditAt(position)) edits_.push_back(*edit);
  }
  ChangeWriter::Values before;
  if (changes_) before = changes_->ReadValues(editor.draft(), row_part, edits_);
  std::vector<Edit> effective;
  for (Edit edit : edits_) {
    edit.is_conditional |= expected != nullptr;
    const RowEditor::Outcome outcome = editor.Apply(edit);
    if (edit.is_conditional) CheckTookEffect(row, edit, outcome, expected);
    if (changes_ && outcome != RowEditor::Outcome::kLost) effective.push_back(edit);
  }
  if (changes_) {
    ChangeWriter::Values after =
        before ? changes_->ReadValues(editor.draft(), row_part, edits_) : std::nullopt;
    changes_->Add(row, effective, std::move(before), std::move(after));
  }
  entries.Finish(unique_);
  // A stream orders the row's later changes by its guard, and a pending erase its later writes.
  const bool is_emptied =
      !edits_.empty() && edits_.back().kind == CellKind::kDeleteRow && edits_.back().is_automatic;
  if (is_emptied && !changes_ && view_.pending.empty()) txn_.ForgetRow(row);
  if (!checks_not_null) return;
  DraftedRow drafted(view_, row_part, editor.draft());
  CheckNotNull(view_.layout, drafted);
}

void TableTransaction::BeginRow(std::string_view row, std::span<const uint32_t> positions) {
  for (const uint32_t position : positions) {
    const Mutation& mutation = mutations_[position];
    if (NamesTime(mutation.timestamp) && mutation.kind != CellKind::kEraseVersions)
      txn_.NoteTimestamp(row, mutation.timestamp);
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
  if (!attempt_.may_pack || !view_.layout.shape()) return false;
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
  attempt_.has_packed = true;
  if (changes_)
    changes_->Add(row, edits_, std::vector<Cell>(), ChangeWriter::ValuesOfNewRow(edits_));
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

std::optional<Edit> TableTransaction::EditAt(uint32_t position) const {
  const Mutation& mutation = mutations_[position];
  const FamilyLayout* const family = view_.layout.FindFamily(mutation.family);
  if (mutation.kind != CellKind::kDeleteRow &&
      (family == nullptr ||
       static_cast<uint16_t>(family->definition->id_epoch) != mutation.id_epoch))
    return std::nullopt;
  const Timestamp revision = row_first_revision_ + position;
  const bool names_time = NamesTime(mutation.timestamp);
  Timestamp timestamp = names_time ? mutation.timestamp : revision;
  // The inserts of a row are all rounded from one moment, so that no unit ends between them.
  if (!names_time && StoresVersion(mutation.kind) &&
      view_.layout.record().schema.granularity != Granularity::kNanoseconds)
    timestamp = view_.layout.Rounded(row_first_revision_);
  Edit edit{mutation.kind,
            family,
            mutation.qualifier,
            {timestamp, revision, mutation.value},
            /*is_automatic=*/mutation.timestamp == kAutoTimestamp,
            mutation.is_conditional,
            names_time};
  if (mutation.kind != CellKind::kInsert || family->definition->type == mutation.type) return edit;
  const std::optional<std::string> stored = StoredTextOf(
      *family->definition, mutation.value, view_.layout.row_shape().TextOfKey(mutation.row));
  edit.version.value = attempt_.values.Copy(stored.value_or(""));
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

void ApplyMutations(Attempt& attempt, std::span<const Mutation> mutations) {
  TableTransaction transaction(attempt, mutations);
  const RowOrder order(mutations);
  for (size_t at = 0; at < order.rows().size(); ++at)
    transaction.ApplyRow(order.rows()[at], order.PositionsOf(at));
  transaction.Finish();
}

bool HoldsAll(const TableView& view, std::string_view row,
              const std::vector<Expectation>& expected) {
  return std::ranges::all_of(expected, [&](const Expectation& column) {
    StoredRow stored(view, EncodePart(row));
    const std::optional<StoredVersion>& current = stored.Current(
        view.layout.GetFamily(column.family, Code::kUnknownFamily), column.qualifier);
    return (current ? std::optional(current->value) : std::nullopt) == column.value;
  });
}

}  // namespace colonnade
