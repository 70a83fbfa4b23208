#include "table/maintenance/maintenance_thread.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "exec/log.h"
#include "exec/task.h"
#include "table/local_snapshot.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/clock_setback.h"
#include "table/maintenance/sweep.h"

namespace colonnade {
namespace {

using Clock = std::chrono::steady_clock;
using Job = void (*)(const std::shared_ptr<Core>&, TableState&, const std::stop_token&);

void Preload(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop) {
  const TableViewPtr view = LocalSnapshot::View(core, table);
  for (const auto& [group, space] : view->layout.record().groups) {
    if (!space.options.in_memory) continue;
    size_t bytes = 0;
    for (auto cell = view->reader.NewCursor(space, {});
         cell->valid() && bytes < core->budget.cache(); cell->Next()) {
      ThrowIfStopped(stop);
      bytes += cell->key().size() + cell->value().size();
    }
  }
}

void ForEachTable(const std::shared_ptr<Core>& core, Job job, const std::stop_token& stop) {
  for (const std::shared_ptr<TableState>& table : core->catalog.Tables()) {
    if (stop.stop_requested()) return;
    try {
      FollowClock(core);
      job(core, *table, stop);
    } catch (const Error& error) {
      table->changed_since_sweep = true;
      if (error.code() == Code::kCancelled || error.code() == Code::kTableNotFound) continue;
      LogWarning(fmt::format("the maintenance of {} failed: {}", table->path(), error.what()));
    }
  }
}

// Returns whether this process does the next round. Of several peers that is the one with the
// lease, which is taken afresh each round, in case it has been lost.
bool TakeTurn(Core& core, std::unique_ptr<Lease>& lease) {
  Peers* const peers = core.engine->peers();
  if (peers == nullptr) return true;
  try {
    lease.reset();
    lease = peers->TryLease("sweeper");
    core.catalog.Refresh();
  } catch (const Error& error) {
    LogWarning(fmt::format("the maintenance is put off: {}", error.what()));
    lease.reset();
  }
  return lease != nullptr;
}

void Maintain(const std::stop_token& stop, const std::shared_ptr<Core>& core,
              std::chrono::milliseconds interval) {
  constexpr int kRestPerWork = 19;
  if (core->engine->peers() == nullptr) ForEachTable(core, Preload, stop);
  if (interval.count() == 0) return;
  std::unique_ptr<Lease> lease;
  Clock::duration rest = interval;
  while (SleepFor(rest, stop)) {
    if (!TakeTurn(*core, lease)) continue;
    ForEachTable(core, FinishIndexes, stop);
    const Clock::time_point start = Clock::now();
    ForEachTable(core, Sweep, stop);
    rest = std::max<Clock::duration>(interval, kRestPerWork * (Clock::now() - start));
  }
}

}  // namespace

MaintenanceThread::MaintenanceThread(std::shared_ptr<Core> core, std::chrono::milliseconds interval)
    : core_(std::move(core)), thread_(Maintain, std::cref(core_), interval) {}

}  // namespace colonnade
