#include "table/write/row_editor.h"

#include <algorithm>
#include <cassert>
#include <limits>

#include "model/gc_rules.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade {
namespace {

// A delete that meets more keys than this in a group leaves the rest to a pending erase.
constexpr size_t kMaxKeysErasedAtOnce = 4096;

using Outcome = RowEditor::Outcome;
using Verdict = RowDraft::Verdict;

constexpr Timestamp kStartOfTime = std::numeric_limits<Timestamp>::min();
constexpr Timestamp kEndOfTime = std::numeric_limits<Timestamp>::max();

// Whether a stored version stays in front of a new one of its column.
bool Outranks(const FamilyLayout& family, Timestamp stored, Timestamp inserted) {
  return family.oldest_first ? stored <= inserted : stored > inserted;
}

int64_t Folded(Aggregate function, int64_t state, int64_t input) {
  if (function == Aggregate::kMin) return std::min(state, input);
  if (function == Aggregate::kMax) return std::max(state, input);
  assert(function == Aggregate::kSum);
  return WrappingSum(state, input);
}

// Returns the keys that may hold the versions of a column from `from` up to `up_to`.
KeyRange KeysOfVersions(const FamilyLayout& family, const std::string& column_key, Timestamp from,
                        Timestamp up_to) {
  KeyRange keys{column_key, column_key};
  AppendVersion(keys.begin, family, family.oldest_first ? from : up_to);
  AppendVersion(keys.end, family, family.oldest_first ? up_to : from);
  keys.end = KeyAfter(keys.end);
  return keys;
}

}  // namespace

RowEditor::RowEditor(EngineTransaction& txn, TableView& view, std::string_view row,
                     std::vector<PendingErase>& postponed, Arena& values)
    : txn_(txn),
      view_(view),
      postponed_(postponed),
      values_(values),
      row_(row),
      row_part_(EncodePart(row)),
      draft_(txn, view),
      tombstones_(txn, view, row_part_),
      highest_(txn.TimestampBound(row)) {}

Outcome RowEditor::Apply(Edit& edit) {
  const Timestamp timestamp = edit.version.timestamp;
  const bool is_newest = timestamp > highest_;
  if (edit.kind != CellKind::kEraseVersions) highest_ = std::max(highest_, timestamp);
  if (edit.kind == CellKind::kAggregate) Fold(edit);
  if (edit.kind != CellKind::kInsert) {
    Delete(edit);
    return Outcome::kApplied;
  }
  // An increment or a conditional write builds on what the row holds now, so a tombstone that is
  // dated ahead does not hide it.
  const bool builds_on_row = edit.is_automatic && (edit.is_conditional || edit.family->is_counter);
  if (!is_newest && !builds_on_row && IsHidden(edit)) return Outcome::kLost;
  return edit.family->is_counter ? Count(edit) : Insert(edit, is_newest);
}

// Rounding must not move an insert behind a delete that came before it. So a rounded timestamp
// stands for the end of its unit, whether the table has rounded it or the writer.
bool RowEditor::IsHidden(const Edit& edit) {
  const Timestamp timestamp = edit.version.timestamp;
  const Timestamp exact = edit.names_time ? timestamp : edit.version.revision;
  const bool is_rounded = view_.layout.Rounded(timestamp) == timestamp;
  const Timestamp latest =
      is_rounded ? std::max(exact, view_.layout.RoundedAbove(timestamp) - 1) : exact;
  return tombstones_.Hide(*edit.family, edit.qualifier, exact, latest);
}

Outcome RowEditor::Insert(Edit& edit, bool is_newest) {
  const FamilyLayout& family = *edit.family;
  Timestamp& timestamp = edit.version.timestamp;
  if (family.HasExpired(timestamp, view_.now)) return Outcome::kLost;
  const std::string column_key = ColumnKey(row_part_, family.id, edit.qualifier);

  // The first version matters only to an insert that must come before it, or must know if it has.
  bool is_behind = false;
  if ((!is_newest || family.oldest_first) && (edit.MustComeFirst() || edit.is_conditional)) {
    const std::optional<Timestamp> first = FirstTimestamp(family, column_key);
    // It simply replaces an earlier write whose timestamp was rounded to the same.
    if (first && (*first > timestamp || *first >= edit.version.revision) && edit.MustComeFirst()) {
      timestamp = view_.layout.RoundedAbove(*first);
      txn_.NoteTimestamp(row_, timestamp);
      highest_ = std::max(highest_, timestamp);
    }
    is_behind = first && Outranks(family, *first, timestamp);
  }

  std::string key = column_key;
  AppendVersion(key, family, timestamp);
  // The rival is the version that the key holds already. It is read if its index entries must be
  // erased, or if it may outrank the insert. Where the timestamp is part of the key, the newest
  // insert can have no rival.
  const bool must_know_rival = family.is_indexed() || family.oldest_first;
  const bool reads =
      family.timestamp_in_value ? must_know_rival || !is_newest : must_know_rival && !is_newest;
  const std::optional<StoredVersion> rival = reads ? draft_.Get(family, key) : std::nullopt;
  if (rival && view_.NewRetention().Judge(family, column_key, *rival) == Fate::kLive &&
      Outranks(family, rival->timestamp, timestamp)) {
    return Outcome::kLost;
  }
  draft_.Put(family, key, edit.version, rival);
  without_surplus_.erase(column_key);
  if (family.oldest_first && family.max_versions > 1) Trim(family, column_key);
  return is_behind ? Outcome::kStoredBehind : Outcome::kApplied;
}

Outcome RowEditor::Count(const Edit& edit) {
  const std::string key = ColumnKey(row_part_, edit.family->id, edit.qualifier);
  const CounterChange change = ParseCounterChange(edit.version.value).value();
  StoredVersion version = edit.version;
  CounterState state{.last_set = std::numeric_limits<Timestamp>::min()};
  const std::optional<StoredVersion> current = draft_.Get(*edit.family, key);
  if (current && view_.NewRetention().Judge(*edit.family, key, *current) == Fate::kLive) {
    state = CounterState::Decode(current->value);
    const Timestamp counts_from = change.is_set ? current->timestamp : state.last_set;
    if (!edit.is_automatic && version.timestamp < counts_from) return Outcome::kLost;
    version.timestamp = std::max(version.timestamp, current->timestamp);
  }
  if (change.is_set) state = {.total = 0, .last_set = version.timestamp};
  state.total = WrappingSum(state.total, change.amount);
  const std::string encoded = state.Encode();
  version.value = encoded;
  draft_.Put(*edit.family, key, version, std::nullopt);
  return Outcome::kApplied;
}

// A version that is surplus or has expired may be folded into, since the result is as dead.
void RowEditor::Fold(Edit& edit) {
  const FamilyLayout& family = *edit.family;
  const std::string column_key = ColumnKey(row_part_, family.id, edit.qualifier);
  std::string key = column_key;
  AppendVersion(key, family, edit.version.timestamp);
  edit.kind = CellKind::kInsert;
  const std::optional<StoredVersion> stored = draft_.Get(family, key);
  if (!stored || stored->timestamp != edit.version.timestamp ||
      view_.pending.Cover(column_key, *stored))
    return;
  edit.version.value = values_.Copy(
      EncodeBigEndian(Folded(family.definition->aggregate, DecodeBigEndian(stored->value).value(),
                             DecodeBigEndian(edit.version.value).value())));
}

std::optional<Timestamp> RowEditor::FirstTimestamp(const FamilyLayout& family,
                                                   std::string_view column_key) {
  Retention retention = view_.NewRetention();
  std::optional<Timestamp> first;
  draft_.Visit(family.space, column_key, [&](auto& /*family*/, auto /*key*/, auto& version) {
    const Fate fate = retention.Judge(family, column_key, version);
    if (fate == Fate::kLive) first = version.timestamp;
    return Verdict{.stop = first || EndsColumn(family, fate)};
  });
  return first;
}

void RowEditor::Delete(const Edit& edit) {
  const DeleteTarget target{edit.kind, row_part_, edit.family, edit.qualifier};
  const StoredVersion& when = edit.version;
  if (edit.is_automatic) {
    return EraseUpTo(target, kEndOfTime, when.revision);
  }
  if (edit.kind != CellKind::kEraseVersions) tombstones_.Add(target, when.timestamp, when.revision);
  if (edit.kind < CellKind::kDeleteVersion) return EraseUpTo(target, when.timestamp, when.revision);

  const bool is_of_one = edit.kind == CellKind::kDeleteVersion;
  const Timestamp from = is_of_one ? when.timestamp : ParseInteger(when.value).value();
  if (!edit.family->oldest_first && edit.family->counts_versions() && from != kStartOfTime)
    EraseSurplus(target, when.revision);
  if (is_of_one) return EraseOneVersion(target, when.timestamp);
  if (from <= when.timestamp) EraseUpTo(target, when.timestamp, when.revision, from);
}

void RowEditor::Trim(const FamilyLayout& family, std::string_view column_key) {
  Retention retention = view_.NewRetention();
  draft_.Visit(family.space, column_key, [&](auto& /*family*/, auto /*key*/, auto& version) {
    // Each insert trims, so there is one surplus version at most.
    const Fate fate = retention.Judge(family, column_key, version);
    return Verdict{.erase = fate != Fate::kLive, .stop = fate == Fate::kSurplus};
  });
}

void RowEditor::EraseSurplus(const DeleteTarget& column, Timestamp revision) {
  const FamilyLayout& family = *column.family;
  const std::string column_key = column.CellPrefix();
  if (!without_surplus_.insert(column_key).second) return;
  // Beyond the versions that the last rule keeps, only age counts, so the walk can end there.
  const GcRule* const last_rule = family.max_versions == 0 ? &family.aged_rules.back() : nullptr;
  Retention retention = view_.NewRetention();
  int64_t live_versions = 0;
  std::optional<Timestamp> dead_up_to;
  draft_.Visit(family.space, column_key, [&](auto& /*family*/, auto /*key*/, auto& version) {
    const Fate fate = retention.Judge(family, column_key, version);
    if (EndsColumn(family, fate)) {
      dead_up_to = version.timestamp;
    } else if (fate == Fate::kLive && last_rule != nullptr && ++live_versions > last_rule->keep) {
      dead_up_to = view_.now - AgeNanoseconds(*last_rule) - 1;
    }
    return Verdict{.stop = dead_up_to.has_value()};
  });
  if (!dead_up_to) return;
  EraseUpTo(column, *dead_up_to, revision,
            last_rule != nullptr ? std::optional(kStartOfTime) : std::nullopt);
}

void RowEditor::EraseOneVersion(const DeleteTarget& column, Timestamp timestamp) {
  std::string key = column.CellPrefix();
  AppendVersion(key, *column.family, timestamp);
  draft_.Visit(column.family->space, key, [&](auto& /*family*/, auto /*key*/, auto& version) {
    return Verdict{.erase = version.timestamp == timestamp};
  });
}

void RowEditor::EraseUpTo(const DeleteTarget& target, Timestamp up_to, Timestamp revision,
                          std::optional<Timestamp> from) {
  const PendingErase erase{target.CellPrefix(), up_to, revision, from};
  const KeyRange keys = from ? KeysOfVersions(*target.family, erase.prefix, *from, up_to)
                             : KeyRange::Prefix(erase.prefix);
  const auto erase_covered = [&](auto& /*family*/, auto /*key*/, const StoredVersion& version) {
    return Verdict{.erase = version.timestamp <= up_to && version.timestamp >= from};
  };
  bool finished = true;
  for (const auto& [name, space] : view_.layout.record().groups) {
    if (target.kind != CellKind::kDeleteRow && space != target.family->space) continue;
    finished &= draft_.Visit(space, keys, erase_covered, kMaxKeysErasedAtOnce);
  }
  if (finished) return;
  txn_.Put(view_.layout.tombstones(), erase.Key(), erase.Value());
  view_.pending.Add(erase);
  postponed_.push_back(erase);
}

}  // namespace colonnade
