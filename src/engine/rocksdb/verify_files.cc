#include "engine/rocksdb/verify_files.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include "engine/rocksdb/status.h"
#include "exec/task.h"

namespace colonnade::rocks {
namespace {

// RocksDB's check passes over the pieces of a filter, but opening a file to pin them reads each.
rocksdb::Options OptionsThatReadFilters() {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(/*bits_per_key=*/10));
  blocks.metadata_cache_options.partition_pinning = rocksdb::PinningTier::kAll;
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  return options;
}

}  // namespace

FileReport VerifyTableFiles(const Store& store, const std::stop_token& stop) {
  rocksdb::DB& db = store.db();
  Check(db.DisableFileDeletions());
  const absl::Cleanup enable = [&db] {
    db.EnableFileDeletions(/*force=*/false).PermitUncheckedError();
  };
  std::vector<rocksdb::LiveFileMetaData> files;
  db.GetLiveFilesMetaData(&files);
  FileReport report;
  for (const rocksdb::LiveFileMetaData& file : files) {
    ThrowIfStopped(stop);
    const std::string path = file.directory + "/" + file.relative_filename;
    const rocksdb::Status status =
        rocksdb::VerifySstFileChecksum(OptionsThatReadFilters(), rocksdb::EnvOptions(),
                                       rocksdb::ReadOptions(), path, file.largest_seqno);
    if (!status.ok()) report.faults.push_back(fmt::format("{}: {}", path, status.ToString()));
    ++report.files;
    report.bytes += static_cast<int64_t>(file.size);
  }
  return report;
}

}  // namespace colonnade::rocks
