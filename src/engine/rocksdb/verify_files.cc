#include "engine/rocksdb/verify_files.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>
#include <rocksdb/convenience.h>

#include "engine/rocksdb/status.h"
#include "exec/task.h"

namespace colonnade::rocks {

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
    const rocksdb::Status status = rocksdb::VerifySstFileChecksum(
        {}, rocksdb::EnvOptions(), rocksdb::ReadOptions(), path, file.largest_seqno);
    if (!status.ok()) report.faults.push_back(fmt::format("{}: {}", path, status.ToString()));
    ++report.files;
    report.bytes += static_cast<int64_t>(file.size);
  }
  return report;
}

}  // namespace colonnade::rocks
