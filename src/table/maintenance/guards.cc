#include "table/maintenance/guards.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "exec/log.h"
#include "exec/task.h"
#include "table/cells/tombstone.h"
#include "table/maintenance/across_snapshots.h"
#include "table/packs/pack.h"

namespace colonnade {
namespace {

// Computes guards from the timestamps that are stored. It only ever raises one, so it may be
// repeated.
class GuardBuilder {
 public:
  GuardBuilder(Core& core, const TableState& table, const Layout& layout,
               const std::stop_token& stop)
      : core_(core), table_(table), layout_(layout), stop_(stop) {}

  void Run() {
    for (const auto& [name, space] : layout_.record().groups) {
      ForEachEntry(space, {}, [this](std::string_view key, std::string_view value) {
        const FamilyLayout* const family = layout_.FindFamily(FamilyIdOf(key));
        if (family == nullptr) return;
        const StoredVersion version = DecodeVersion(*family, key, value);
        Note(key, version.timestamp, version.revision);
      });
    }
    ForEachEntry(layout_.tombstones(), AllTombstones(),
                 [this](std::string_view key, std::string_view value) {
                   const Tombstone tombstone = Tombstone::Decode(layout_, key, value);
                   Note(key, tombstone.timestamp, tombstone.revision).tombstone =
                       std::pair(key, value);
                 });
    for (const PendingErase& erase : PendingErases(*core_.engine->TakeSnapshot(), layout_).All())
      Note(erase.prefix, erase.revision, erase.revision);
    Commit();
  }

 private:
  struct Bounds {
    Timestamp timestamp = std::numeric_limits<Timestamp>::min();
    Timestamp revision = std::numeric_limits<Timestamp>::min();
    std::pair<std::string, std::string> tombstone = {};  // One of the row's, if it has any.
  };

  void ForEachEntry(const Space& space, const KeyRange& range,
                    absl::FunctionRef<void(std::string_view key, std::string_view value)> visit) {
    AcrossSnapshots(core_, table_, layout_, {}, [&](const TableView& view, std::string& from) {
      for (const auto entry =
               view.reader.NewCursor(space, range.Intersect({from}), {.fill_cache = false});
           entry->valid(); entry->Next()) {
        ThrowIfStopped(stop_);
        from = entry->key();
        visit(entry->key(), entry->value());
      }
    });
  }

  Bounds& Note(std::string_view key, Timestamp timestamp, Timestamp revision) {
    std::string row = RowOf(key);
    if (rows_.size() >= core_.limits.commit_rows && !rows_.contains(row)) Commit();
    Bounds& bounds = rows_[std::move(row)];
    bounds.timestamp = std::max(bounds.timestamp, timestamp);
    bounds.revision = std::max(bounds.revision, revision);
    return bounds;
  }

  void Commit() {
    if (rows_.empty()) return;
    std::vector<std::string_view> claimed;
    for (const auto& [row, bounds] : rows_) claimed.push_back(row);
    core_.engine->Transact(table_.ClaimOf(layout_.record(), claimed), Durability::kDeferred,
                           [this](EngineTransaction& txn) { Write(txn); });
    rows_.clear();
  }

  void Write(EngineTransaction& txn) const {
    for (const auto& [row, bounds] : rows_) {
      txn.NoteTimestamp(row, bounds.timestamp);
      txn.NoteRevision(row, bounds.revision);
      // The engine learns that a row has tombstones by seeing one written.
      const auto& [key, value] = bounds.tombstone;
      if (!key.empty()) txn.Put(layout_.tombstones(), key, value);
    }
  }

  Core& core_;
  const TableState& table_;
  const Layout& layout_;
  const std::stop_token& stop_;
  std::map<std::string, Bounds> rows_;
};

// Forgets those of the rows that have no cell.
void ForgetEmptyRows(Core& core, TableState& table, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return;
  const std::vector<std::string_view> rows(candidates.begin(), candidates.end());
  core.catalog.Transact(
      table, rows, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
      [&](EngineTransaction& txn, const Layout& layout) {
        const TableView view(txn, table, layout, core.expiry.Now());
        if (!view.pending.empty()) return;  // A guard puts later writes above those.
        // It also puts a row's next change behind those that the stream still has.
        const int64_t kept = int64_t{layout.record().schema.change_stream_seconds} * 1'000'000'000;
        for (const std::string_view row : rows) {
          const auto has_row = [&, keys = KeyRange::Prefix(EncodePart(row))](const auto& group) {
            return txn.NewCursor(AsStored(group.second), keys)->valid();
          };
          const bool is_in_stream = kept != 0 && txn.TimestampBound(row) >= view.now - kept;
          if (!is_in_stream && std::ranges::none_of(layout.record().groups, has_row))
            txn.ForgetRow(row);
        }
      });
}

}  // namespace

void CarryGuards(Core& core, const TableState& table, const Layout& target,
                 const std::stop_token& stop) {
  if (core.engine->peers() == nullptr) return;
  if (RowSpaceOf(target.record()) != RowSpaceOf(table.layout()->record()))
    GuardBuilder(core, table, target, stop).Run();
}

void MigrateGuards(Core& core) {
  Engine& engine = *core.engine;
  if (!engine.LacksGuards()) return;
  const std::unique_ptr<Lease> lease = AwaitLease(*engine.peers(), "migration");
  if (!engine.LacksGuards()) return;
  for (const std::shared_ptr<TableState>& table : core.catalog.Tables()) {
    LogInfo(fmt::format("bringing {} to format {}", table->path(), kFormatVersion));
    GuardBuilder(core, *table, *table->layout(), {}).Run();
  }
  engine.NoteGuardsAreWhole();
}

void SweepGuards(Core& core, TableState& table, const Layout& layout, const std::stop_token& stop) {
  if (core.engine->peers() == nullptr) return;
  std::vector<std::string> candidates;
  AcrossSnapshots(core, table, layout, {}, [&](const TableView& view, std::string& from) {
    if (!table.StillHas(layout)) return;
    const auto open = [&](const Space& space, bool shows_guards) {
      return view.reader.NewCursor(AsStored(space), {from},
                                   {.fill_cache = false, .shows_guards = shows_guards});
    };
    // The first cursor finds the guards, and the others whatever else their rows have.
    const Space row_space = RowSpaceOf(layout.record());
    std::vector<std::unique_ptr<Cursor>> cursors;
    cursors.push_back(open(row_space, /*shows_guards=*/true));
    cursors.push_back(open(layout.tombstones(), /*shows_guards=*/false));
    for (const auto& [name, space] : layout.record().groups) {
      if (space != row_space) cursors.push_back(open(space, /*shows_guards=*/false));
    }
    for (Cursor& heads = *cursors.front(); heads.valid(); SkipTo(heads, from, /*reverse=*/false)) {
      ThrowIfStopped(stop);
      const KeyRange row = KeyRange::Prefix(RowPartOf(heads.key()));
      const auto has_row = [&row](const std::unique_ptr<Cursor>& keys) {
        SkipTo(*keys, row.begin, /*reverse=*/false);
        return keys->valid() && row.Contains(keys->key());
      };
      if (IsPackKey(heads.key()) && heads.value().empty()) heads.Next();
      if (std::ranges::none_of(cursors, has_row)) candidates.push_back(RowOf(row.begin));
      from = row.end;
      if (candidates.size() >= core.limits.commit_rows)
        ForgetEmptyRows(core, table, std::exchange(candidates, {}));
    }
  });
  ForgetEmptyRows(core, table, candidates);
}

}  // namespace colonnade
