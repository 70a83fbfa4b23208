#include "engine/rocksdb/verify_files.h"

#include <fmt/core.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>

#include <filesystem>
#include <fstream>

#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/record_file.h"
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

// No checksum covers a file's footer, and a lower version there makes its blocks unreadable.
rocksdb::Status CheckFormatVersion(const std::string& path) {
  constexpr int kVersionFromEnd = 12;  // Only the magic number follows it.
  std::ifstream file(path, std::ios::binary);
  const int version = file.seekg(-kVersionFromEnd, std::ios::end).get();
  if (!file || version >= kTableFormatVersion) return rocksdb::Status::OK();
  return rocksdb::Status::Corruption("the footer has the wrong version");
}

}  // namespace

FileRetention::FileRetention(const Store& store) : db_(store.db()) {
  // A store that is open only for reading deletes nothing, and does not support the call.
  if (const rocksdb::Status status = db_.DisableFileDeletions(); !status.IsNotSupported()) {
    Check(status);
  }
}

FileRetention::~FileRetention() { EnableFileDeletions(db_).PermitUncheckedError(); }

rocksdb::Status VerifyTableFile(const std::string& path) {
  rocksdb::SstFileReader file(OptionsThatReadFilters());
  rocksdb::Status status = file.Open(path);
  if (status.ok()) status = CheckFormatVersion(path);
  return status.ok() ? file.VerifyChecksum() : status;
}

void CheckNamingFile(const rocksdb::Status& status, const std::string& store_path) {
  if (status.ok()) return;
  if (status.IsIOError() || status.ToString().find(".sst") != std::string::npos) Check(status);
  std::error_code missing;
  std::string damage;
  for (const auto& entry : std::filesystem::directory_iterator(store_path, missing)) {
    if (!IsTableFile(entry.path().native())) continue;
    rocksdb::Status opened = rocksdb::SstFileReader(rocksdb::Options()).Open(entry.path());
    if (opened.ok()) opened = CheckFormatVersion(entry.path());
    if (opened.ok()) continue;
    damage += fmt::format("{}{}: {}", damage.empty() ? "" : "; ", entry.path().native(),
                          opened.ToString());
  }
  if (damage.empty()) Check(status);
  throw Error(Code::kCorruption, damage);
}

FileReport VerifyTableFiles(const Store& store, const std::stop_token& stop) {
  const FileRetention retention(store);
  std::vector<rocksdb::LiveFileMetaData> files;
  store.db().GetLiveFilesMetaData(&files);
  FileReport report;
  for (const rocksdb::LiveFileMetaData& file : files) {
    ThrowIfStopped(stop);
    const std::string path = file.directory + "/" + file.relative_filename;
    const rocksdb::Status status = VerifyTableFile(path);
    if (!status.ok()) report.faults.push_back(fmt::format("{}: {}", path, status.ToString()));
    ++report.files;
    report.bytes += static_cast<int64_t>(file.size);
  }
  return report;
}

}  // namespace colonnade::rocks
