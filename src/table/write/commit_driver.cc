#include "table/write/commit_driver.h"

#include <absl/container/fixed_array.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "exec/log.h"
#include "table/changes/change_writer.h"
#include "table/maintenance/finish_erase.h"
#include "table/maintenance/pack_rows.h"

namespace colonnade {
namespace {

// What lasts from one attempt to the next, for one table.
struct Progress {
  std::optional<Claims> claims;
  std::optional<Lane> lane;
  std::vector<PendingErase> postponed;

  void TakeLane(const Core& core, TableState& table) {
    claims->Need(lane.emplace(core, table).row());
  }
};

void AfterCommit(Core& core, TableState& table, const Progress& progress) {
  table.changed_since_sweep = true;
  if (progress.lane) table.new_changes.Notify();
  try {
    for (const PendingErase& erase : progress.postponed) FinishErase(core, table, erase, {});
  } catch (const Error& error) {
    // The commit stands, and the delete acts. A sweep frees the space.
    LogWarning(fmt::format("a large delete in {} is unfinished: {}", table.path(), error.what()));
  }
}

}  // namespace

void DriveCommit(Core& core, std::span<const Catalog::Part> parts, Durability durability,
                 absl::FunctionRef<void(size_t place, Attempt&)> body) {
  absl::FixedArray<Progress, 1> tables(parts.size());
  absl::FixedArray<Catalog::Part, 1> claimed(parts.begin(), parts.end());
  for (size_t place = 0; place < parts.size(); ++place) {
    TableState& table = *parts[place].table;
    tables[place].claims.emplace(parts[place].rows);
    if (table.layout()->record().changes) tables[place].TakeLane(core, table);
  }
  const bool may_pack = !core.packing || core.packing();
  std::optional<uint64_t> commit_id;
  Arena values;
  const auto attempt_part = [&](size_t place, EngineTransaction& txn, const Layout& layout) {
    TableState& table = *parts[place].table;
    Progress& progress = tables[place];
    Attempt attempt{txn, table, layout, *progress.claims, values, core.expiry.Now(), may_pack};
    if (layout.record().changes) {
      if (!progress.lane) {  // The stream has just been turned on.
        progress.TakeLane(core, table);
        throw Claims::TooFew();
      }
      if (!commit_id) commit_id = core.next_commit_id++;
      attempt.lane = &*progress.lane;
      attempt.commit_id = *commit_id;
    }
    body(place, attempt);
    progress.claims->Check();
    progress.postponed = std::move(attempt.postponed);
    if (!progress.postponed.empty()) core.catalog.NotePendingErase(table);
    if (std::ranges::any_of(progress.postponed, [](auto& erase) { return erase.from.has_value(); }))
      core.engine->RaiseFormat();
  };
  while (true) {
    for (size_t place = 0; place < parts.size(); ++place) {
      tables[place].claims->Grow();
      claimed[place].rows = tables[place].claims->rows();
      // A reader of the stream must never see a record that a power cut could take back.
      if (tables[place].lane) durability = Durability::kDurable;
    }
    try {
      core.catalog.Transact(claimed, durability, Catalog::Writes::kOfUsers, attempt_part);
      break;
    } catch (const Claims::TooFew&) {  // NOLINT(bugprone-empty-catch): they grow next.
    }
  }
  for (size_t place = 0; place < parts.size(); ++place) {
    AfterCommit(core, *parts[place].table, tables[place]);
    if (core.packing && may_pack) PackRows(core, *parts[place].table, parts[place].rows);
  }
}

}  // namespace colonnade
