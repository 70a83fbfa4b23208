#include "engine/rocksdb/snapshots.h"

#include <rocksdb/snapshot.h>

#include <mutex>

namespace colonnade::rocks {

const rocksdb::Snapshot* Snapshots::Take(rocksdb::DB& db) {
  has_readers_.store(true, std::memory_order_relaxed);
  const std::shared_lock lock(undated_ingestion_);
  return db.GetSnapshot();
}

bool Snapshots::HideUntilDone(rocksdb::DB& db, absl::FunctionRef<bool()> ingest) {
  const bool is_first = !has_ingested_.exchange(true, std::memory_order_relaxed);
  if (has_readers_.exchange(false, std::memory_order_relaxed) && !is_first) {
    const rocksdb::ManagedSnapshot dates_every_file(&db);
    return ingest();
  }
  const std::lock_guard lock(undated_ingestion_);
  return ingest();
}

}  // namespace colonnade::rocks
