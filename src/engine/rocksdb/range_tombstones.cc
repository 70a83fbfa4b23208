#include "engine/rocksdb/range_tombstones.h"

#include <rocksdb/metadata.h>
#include <rocksdb/table_properties.h>

#include <cassert>
#include <optional>

#include "engine/rocksdb/properties.h"
#include "engine/rocksdb/status.h"
#include "exec/log.h"

namespace colonnade::rocks {
namespace {

std::optional<rocksdb::SstFileMetaData> FindFileWithRangeTombstones(
    rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family) {
  rocksdb::TablePropertiesCollection properties;
  rocksdb::ColumnFamilyMetaData metadata;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    db.GetColumnFamilyMetaData(family, &metadata);
    Check(db.GetPropertiesOfAllTables(family, &properties));
    for (const rocksdb::LevelMetaData& level : metadata.levels) {
      for (const rocksdb::SstFileMetaData& file : level.files) {
        const auto found = properties.find(file.directory + "/" + file.relative_filename);
        // A compaction may have replaced the file between the two calls.
        has_changed |= found == properties.end();
        if (found != properties.end() && found->second->num_range_deletions != 0) return file;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void CompactRangeTombstones(rocksdb::DB& db,
                            std::span<rocksdb::ColumnFamilyHandle* const> families) {
  assert(IntProperty(db, rocksdb::DB::Properties::kNumSnapshots) == 0);
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  // Opening has flushed the logs, so every tombstone is in a file.
  for (rocksdb::ColumnFamilyHandle* const family : families) {
    while (const auto file = FindFileWithRangeTombstones(db, family)) {
      constexpr uint64_t kNoticeableBytes = uint64_t{16} << 20;
      if (file->size > kNoticeableBytes) LogInfo("upgrading " + file->relative_filename);
      const rocksdb::Slice first = file->smallestkey;
      const rocksdb::Slice last = file->largestkey;
      Check(db.CompactRange(options, family, &first, &last));
    }
  }
}

}  // namespace colonnade::rocks
