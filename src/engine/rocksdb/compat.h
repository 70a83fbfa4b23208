#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <memory>
#include <string>
#include <vector>

// All that differs between the releases of RocksDB from 7.8 on. No other file asks for the version.

#define COLONNADE_ROCKSDB_SINCE(major, minor) \
  (ROCKSDB_MAJOR > (major) || (ROCKSDB_MAJOR == (major) && ROCKSDB_MINOR >= (minor)))

#if !COLONNADE_ROCKSDB_SINCE(7, 8)
#error "Colonnade needs RocksDB 7.8 or later"
#endif

#if COLONNADE_ROCKSDB_SINCE(8, 0)
#include <rocksdb/advanced_cache.h>  // The definition of Cache has moved there.
#endif

namespace colonnade::rocks {

// What DB::GetSortedWalFiles() fills.
#if COLONNADE_ROCKSDB_SINCE(9, 4)
using WalFiles = rocksdb::VectorWalPtr;
#else
using WalFiles = rocksdb::VectorLogPtr;
#endif

// Whether one ingestion may bring a column family several files. Later releases take those of one
// level for one range, and assert that no compaction is at work within it, though one may be
// between two files. Debian builds RocksDB with its assertions, so that would end the process.
#if COLONNADE_ROCKSDB_SINCE(7, 9)
inline constexpr bool kIngestsSeveralFiles = false;
#else
inline constexpr bool kIngestsSeveralFiles = true;
#endif

// RocksDB's TableFactory, with the Clone() that its later releases require.
#if COLONNADE_ROCKSDB_SINCE(9, 8)
using CloneableTableFactory = rocksdb::TableFactory;
#else
class CloneableTableFactory : public rocksdb::TableFactory {
 public:
  // Returns a factory that does the same.
  virtual std::unique_ptr<rocksdb::TableFactory> Clone() const = 0;
};
#endif

// Opens a database, and on success sets `db` and adds a handle for each column family.
inline rocksdb::Status OpenDb(const rocksdb::DBOptions& options, const std::string& path,
                              const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
                              bool read_only, std::vector<rocksdb::ColumnFamilyHandle*>& handles,
                              std::unique_ptr<rocksdb::DB>& db) {
  const auto open = [&](auto* result) {
    return read_only ? rocksdb::DB::OpenForReadOnly(options, path, families, &handles, result)
                     : rocksdb::DB::Open(options, path, families, &handles, result);
  };
#if COLONNADE_ROCKSDB_SINCE(9, 11)
  return open(&db);
#else
  rocksdb::DB* opened = nullptr;
  rocksdb::Status status = open(&opened);
  db.reset(opened);
  return status;
#endif
}

// Undoes one call of DB::DisableFileDeletions(), and leaves any others in force.
inline rocksdb::Status EnableFileDeletions(rocksdb::DB& db) {
#if COLONNADE_ROCKSDB_SINCE(9, 0)
  return db.EnableFileDeletions();
#else
  return db.EnableFileDeletions(/*force=*/false);
#endif
}

// Turns off the features of releases after 7.8 that change the WAL or the MANIFEST, in case one
// becomes a default. This is a template so that it can skip the options that a release lacks.
template <class DbOptions>
void DisableNewerLogFeatures(DbOptions& options) {
  // It adds a type of record, which neither 7.8 nor WalkRecords() knows.
  if constexpr (requires { options.track_and_verify_wals; }) options.track_and_verify_wals = false;
  // StoreFiles syncs the older WALs when a new one is created, which must be just before its use.
  if constexpr (requires { options.async_wal_precreate; }) options.async_wal_precreate = false;
  // StoreFiles follows the size of a MANIFEST only if it has seen it created.
  if constexpr (requires { options.reuse_manifest_on_open; }) {
    options.reuse_manifest_on_open = false;
  }
}

// Turns off the features of releases after 7.8 that change table files whatever their
// format_version. This is a template so that it can skip the options that a release lacks.
template <class TableOptions>
void DisableNewerTableFeatures(TableOptions& options) {
  if constexpr (requires { options.separate_key_value_in_data_block; }) {
    options.separate_key_value_in_data_block = false;
  }
  // Otherwise an index block may have a flag in its count of restart points.
  if constexpr (requires { options.uniform_cv_threshold; }) options.uniform_cv_threshold = -1;
}

}  // namespace colonnade::rocks

#undef COLONNADE_ROCKSDB_SINCE
