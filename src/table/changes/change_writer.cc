#include "table/changes/change_writer.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "model/mutation_rules.h"
#include "table/cells/tombstone.h"
#include "table/changes/change_codec.h"

namespace colonnade {
namespace {

// A record leaves its values out if finding them passes more keys than this, or they take more
// bytes.
constexpr size_t kMaxVisitedKeys = 4096;
constexpr size_t kMaxBytesOfValues = size_t{2} << 20;

// Gathers the first live version of the columns whose keys start with any of some prefixes.
class ValueFinder {
 public:
  ValueFinder(RowDraft& draft, const TableView& view,
              const std::set<std::string, std::less<>>& wanted)
      : draft_(draft), view_(view), wanted_(wanted) {}

  // Looks at the keys with a prefix. Returns false if it has given up.
  bool Search(std::string_view prefix, size_t max_keys) {
    Retention retention = view_.NewRetention();
    const size_t row_size = PartSize(prefix);
    const auto visit = [&](const FamilyLayout& family, std::string_view column_key,
                           const StoredVersion& version) {
      const bool is_wanted = wanted_.contains(column_key) ||
                             wanted_.contains(column_key.substr(0, row_size + 1)) ||
                             wanted_.contains(column_key.substr(0, row_size));
      if (!is_wanted || retention.Judge(family, column_key, version) != Fate::kLive)
        return RowDraft::Verdict();
      Take(family, column_key, version);
      return RowDraft::Verdict{.stop = column_key == prefix || bytes_ > kMaxBytesOfValues};
    };
    const FamilyLayout* const only =
        prefix.size() > row_size ? view_.layout.FindFamily(FamilyIdOf(prefix)) : nullptr;
    // A column that has one key takes no cursor, and no read at all once the draft has written it.
    if (only != nullptr && only->timestamp_in_value && prefix.size() > row_size + 1) {
      if (const std::optional<StoredVersion> version = draft_.Get(*only, prefix))
        visit(*only, prefix, *version);
      return bytes_ <= kMaxBytesOfValues;
    }
    return std::ranges::all_of(view_.layout.record().groups, [&](const auto& group) {
      return (only != nullptr && only->space != group.second) ||
             (draft_.Visit(group.second, prefix, visit, max_keys) && bytes_ <= kMaxBytesOfValues);
    });
  }

  std::vector<Cell> Finish() && {
    std::vector<Cell> cells;
    cells.reserve(found_.size());
    for (auto& [key, cell] : found_) cells.push_back(std::move(cell));
    return cells;
  }

 private:
  void Take(const FamilyLayout& family, std::string_view column_key, const StoredVersion& version) {
    const auto [found, is_first] = found_.try_emplace(std::string(column_key));
    if (!is_first) return;
    Cell& cell = found->second;
    std::string scratch;
    column_key.remove_prefix(PartSize(column_key) + 1);
    cell.family = family.name;
    cell.qualifier = ConsumePart(column_key, scratch);
    cell.value = ValueAsRead(family, version, scratch);
    cell.timestamp = version.timestamp;
    bytes_ += cell.view().bytes();
  }

  RowDraft& draft_;
  const TableView& view_;
  const std::set<std::string, std::less<>>& wanted_;
  std::map<std::string, Cell> found_;  // By the key of the column.
  size_t bytes_ = 0;
};

// An insert is dated, so that a copy gets the same version. A change of a counter or a delete that
// named no time means "now", wherever it is applied.
CellView MutationOf(const Edit& edit) {
  const bool is_dated =
      !edit.is_automatic || (edit.kind == CellKind::kInsert && !edit.family->is_counter);
  return {{},
          edit.family != nullptr ? edit.family->name : "",
          edit.qualifier,
          HasValue(edit.kind) ? edit.version.value : "",
          is_dated ? edit.version.timestamp : kAutoTimestamp,
          edit.kind};
}

}  // namespace

// One writer always gets the same lane, which keeps tokens short. Peers start at different lanes.
Lane::Lane(const Core& core, TableState& table) : table_(table) {
  static_assert(kLanes == 32);
  uint32_t busy = table.busy_lanes;
  do {
    bit_ = ~busy & (busy + 1);
  } while (!table.busy_lanes.compare_exchange_weak(busy, busy | bit_));
  constexpr size_t kLanesBetweenPeers = 5;
  const Peers* const peers = core.engine->peers();
  const size_t first = peers != nullptr ? peers->own_id() * kLanesBetweenPeers : 0;
  number_ = (first + (bit_ != 0 ? std::countr_zero(bit_) : core.next_commit_id.load())) % kLanes;
}

std::string_view Lane::row() const { return LaneRows()[number_]; }

ChangeWriter::ChangeWriter(EngineTransaction& txn, const TableView& view, const Lane& lane,
                           uint64_t commit_id)
    : txn_(txn),
      view_(view),
      lane_(lane.number()),
      commit_id_(commit_id),
      presenter_(view.layout.shared_row_shape()) {
  assert(view.layout.record().changes);
}

// A narrow row is cheaper to read whole than column by column.
ChangeWriter::Values ChangeWriter::ReadValues(RowDraft& draft, const std::string& row_part,
                                              std::span<const Edit> edits) const {
  constexpr size_t kKeysOfNarrowRow = 64;
  std::set<std::string, std::less<>> wanted;
  for (const Edit& edit : edits) {
    const CellKind kind = std::min(edit.kind, CellKind::kDeleteColumn);
    wanted.insert(DeleteTarget{kind, row_part, edit.family, edit.qualifier}.CellPrefix());
  }
  ValueFinder finder(draft, view_, wanted);
  const auto search = [&](const std::string& prefix) {
    return finder.Search(prefix, kMaxVisitedKeys);
  };
  const bool has_all = (wanted.size() > 1 && finder.Search(row_part, kKeysOfNarrowRow)) ||
                       std::ranges::all_of(wanted, search);
  return has_all ? Values(std::move(finder).Finish()) : std::nullopt;
}

ChangeWriter::Values ChangeWriter::ValuesOfNewRow(std::span<const Edit> edits) {
  std::map<uint8_t, const Edit*> last;
  for (const Edit& edit : edits) last[edit.family->id] = &edit;
  std::vector<Cell> cells;
  size_t bytes = 0;
  for (const auto& [family, edit] : last) {
    if (edit->kind != CellKind::kInsert) continue;
    bytes += edit->version.value.size();
    if (bytes > kMaxBytesOfValues) return std::nullopt;
    cells.push_back(Cell::CopyOf(MutationOf(*edit)));
  }
  return cells;
}

void ChangeWriter::Add(std::string_view row, std::span<const Edit> edits, Values before,
                       Values after) {
  const bool has_values = before && after;
  const auto leaves_no_trace = [](const Edit& edit) {
    return edit.kind != CellKind::kInsert &&
           (edit.is_automatic || edit.kind == CellKind::kEraseVersions);
  };
  if (edits.empty() ||
      (has_values && before->empty() && std::ranges::all_of(edits, leaves_no_trace)))
    return;

  const TableShape& shape = view_.layout.row_shape();
  Change change{.time = view_.now,
                .transaction = commit_id_,
                .row = shape.TextOfKey(row),
                .has_values = has_values};
  for (const Edit& edit : edits) change.mutations.push_back(Presented(MutationOf(edit), row));
  if (has_values) {
    // Every write of a typed row writes its key again, which to a user it has not touched.
    const auto is_key = [this](const Cell& cell) {
      return view_.layout.FindFamily(cell.family)->definition->key_position != 0;
    };
    const bool keeps_key =
        std::ranges::any_of(*before, is_key) && std::ranges::any_of(*after, is_key);
    for (const auto& [from, to] : {std::pair(&*before, &change.before), {&*after, &change.after}}) {
      for (const Cell& cell : *from) {
        if (!keeps_key || !is_key(cell)) to->push_back(Presented(cell.view(), row));
      }
    }
  }
  if (!sequence_) sequence_ = txn_.DrawSequenceNumber();
  txn_.Put(*view_.layout.record().changes, ChangeKey(lane_, *sequence_, records_++),
           EncodeChange(change));
}

Cell ChangeWriter::Presented(CellView cell, std::string_view row) {
  cell.row = row;
  cell = presenter_(cell);
  cell.row = {};  // The record has it once.
  return Cell::CopyOf(cell);
}

Rider RiderFor(Core& core, const TableState& table, const TableRecord& record, Change::Kind kind) {
  Change change{.kind = kind,
                .time = core.expiry.Now(),
                .transaction = core.next_commit_id++,
                .has_values = false};
  if (kind == Change::Kind::kSchema) change.schema = record.schema;
  return {table.ClaimOf(record, LaneRows()),
          [space = record.changes.value(), bytes = EncodeChange(change)](EngineTransaction& txn) {
            txn.Put(space, ChangeKey(/*lane=*/0, txn.DrawSequenceNumber(), 0), bytes);
          }};
}

}  // namespace colonnade
