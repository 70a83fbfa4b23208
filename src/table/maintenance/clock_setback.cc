#include "table/maintenance/clock_setback.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <string>

#include "exec/log.h"
#include "model/ordered_bytes.h"
#include "table/maintenance/sweep.h"

namespace colonnade {
namespace {

// In the catalog's space. The value has a table's id and its time, for each table that has one.
std::string ReadTimesKey() { return EncodePart("read-times"); }

void EraseWhatHadExpired(const std::shared_ptr<Core>& core) {
  core->engine->Sync();  // This fails at once if nothing can be written.
  const Timestamp now = core->expiry.ReadClock();
  for (const std::shared_ptr<TableState>& table : core->catalog.Tables()) {
    const Timestamp read_at = table->read_at;
    if (read_at <= now) continue;
    LogWarning(
        fmt::format("the clock has been set back since {} was read. What had expired by "
                    "then stays expired",
                    table->path()));
    try {
      SweepExpired(core, *table, read_at);
    } catch (const Error& error) {
      // To keep the later time instead would have every table's new cells born expired.
      LogWarning(fmt::format("expired cells of {} may return: {}", table->path(), error.what()));
    }
    table->read_at = now;
  }
  // Otherwise the next start would erase again, and take the cells that are written from now on.
  StoreReadTimes(*core);
}

}  // namespace

void FollowClock(const std::shared_ptr<Core>& core) {
  if (!core->expiry.IsSetBack()) return;
  const std::lock_guard lock(core->setback_mutex);
  if (!core->expiry.IsSetBack()) return;
  try {
    if (core->engine->peers() == nullptr) EraseWhatHadExpired(core);
  } catch (const Error& error) {
    // Writes fail for the same cause. Reads go on at the later time, until the disk works again.
    if (error.code() == Code::kIoError || error.code() == Code::kReadOnly) return;
    throw;
  }
  core->expiry.SetBack();
}

void LoadReadTimes(Core& core) {
  if (core.engine->peers() != nullptr) return;
  const std::string stored = core.engine->latest()->Get(kCatalogSpace, ReadTimesKey()).value_or("");
  std::map<uint64_t, Timestamp> times;
  for (std::string_view rest = stored; !rest.empty();) {
    const uint64_t table = ConsumeUint64(rest);
    times[table] = ConsumeInt64(rest);
  }
  for (const std::shared_ptr<TableState>& table : core.catalog.Tables()) {
    const auto time = times.find(table->id());
    if (time == times.end()) continue;
    table->read_at = time->second;
    core.expiry.Resume(time->second);
  }
}

void StoreReadTimes(Core& core) {
  if (core.engine->peers() != nullptr) return;
  std::string times;
  for (const std::shared_ptr<TableState>& table : core.catalog.Tables()) {
    if (table->read_at == kAutoTimestamp) continue;
    AppendUint64(times, table->id());
    AppendInt64(times, table->read_at);
  }
  const std::string key = ReadTimesKey();
  if (core.engine->latest()->Get(kCatalogSpace, key).value_or("") == times) return;
  core.engine->Transact({}, Durability::kDurable,
                        [&](EngineTransaction& txn) { txn.Put(kCatalogSpace, key, {}, times); });
}

}  // namespace colonnade
