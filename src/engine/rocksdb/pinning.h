#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/table.h>
#include <rocksdb/write_buffer_manager.h>

#include <atomic>
#include <cstdint>
#include <memory>

namespace colonnade::rocks {

// Decides which files keep all of their index and filter in the cache while they are open, which
// saves a read two lookups there for each file. RocksDB can pin those of all files or of none; this
// does so until they fill an eighth of the cache, so that the budget holds for any amount of data.
// Thread-safe.
class Pinning : public std::enable_shared_from_this<Pinning> {
 public:
  // The limit is taken from the capacity that `cache` has now. REQUIRES: `buffers` is charged to
  // `cache`.
  Pinning(std::shared_ptr<rocksdb::Cache> cache,
          std::shared_ptr<rocksdb::WriteBufferManager> buffers);

  // Returns a factory of block-based tables that asks this before it opens a file.
  std::shared_ptr<rocksdb::TableFactory> NewFactory(rocksdb::BlockBasedTableOptions blocks);

  // Whether a file has failed to open because a block that it would pin is damaged. That fails the
  // opening of the store too, where otherwise only the reads that meet it would fail. So from then
  // on no file is pinned.
  bool has_met_damage() const { return has_met_damage_; }

 private:
  class Factory;

  // Whether there is room to pin the index and filter of a file of this size.
  bool Admits(uint64_t file_bytes) const;

  const std::shared_ptr<rocksdb::Cache> cache_;
  const std::shared_ptr<rocksdb::WriteBufferManager> buffers_;
  const size_t max_pinned_bytes_;
  std::atomic<bool> has_met_damage_ = false;
};

}  // namespace colonnade::rocks
