#pragma once

#include <absl/functional/function_ref.h>
#include <rocksdb/db.h>

#include <atomic>
#include <shared_mutex>

namespace colonnade::rocks {

// Keeps snapshots from seeing part of an ingestion. While none is open, RocksDB dates a file that
// overlaps nothing before all time, so it would appear in a snapshot taken in mid-ingestion.
//
// Holding a snapshot prevents that, but has RocksDB write the last level twice: a file that reaches
// it under a snapshot is rewritten when the snapshot is released. So one is held only if readers
// have come since an earlier ingestion. Otherwise the first of them waits. Thread-safe.
class Snapshots {
 public:
  // Returns a snapshot that sees each ingestion whole or not at all. The caller releases it.
  const rocksdb::Snapshot* Take(rocksdb::DB& db);

  // Runs `ingest`, which no snapshot sees until it is done, and returns its result.
  bool HideUntilDone(rocksdb::DB& db, absl::FunctionRef<bool()> ingest);

 private:
  std::atomic<bool> has_readers_ = false;
  std::atomic<bool> has_ingested_ = false;
  std::shared_mutex undated_ingestion_;
};

}  // namespace colonnade::rocks
