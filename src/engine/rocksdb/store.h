#pragma once

#include <rocksdb/db.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/key_range.h"
#include "engine/memory_budget.h"
#include "engine/space.h"

namespace colonnade::rocks {

// A key in RocksDB is its space's id in this many bytes, most significant first, and then the key.
inline constexpr size_t kSpacePrefixBytes = 4;

void WriteSpacePrefix(uint32_t space_id, char* out);
std::string StoredKey(const Space& space, std::string_view key);
// The result always has an end.
KeyRange StoredRange(const Space& space, const KeyRange& range = {});

// An open RocksDB with its tuning. Spaces with equal options share a column family, so that
// thousands of tables cost no more memory tables and files than one. Thread-safe.
class Store {
 public:
  Store(const std::string& path, MemoryBudget budget);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  rocksdb::DB& db() const { return *db_; }

  // Creates the space's column family if it is the first with these options.
  void Prepare(const Space& space);
  // REQUIRES: the space has been prepared, maybe before a restart.
  rocksdb::ColumnFamilyHandle* FamilyOf(const Space& space) const;

  size_t memory_bytes() const;

 private:
  // Each combination of options has a slot.
  static constexpr size_t kSlots = 5 * (SpaceOptions::kMaxBlockBits + 1) * 3 * 2;
  static size_t SlotOf(const SpaceOptions& options);

  rocksdb::ColumnFamilyOptions FamilyOptionsFor(const SpaceOptions& options) const;

  MemoryBudget budget_;
  std::shared_ptr<rocksdb::Cache> cache_;
  std::unique_ptr<rocksdb::DB> db_;
  std::mutex creation_mutex_;
  std::array<std::atomic<rocksdb::ColumnFamilyHandle*>, kSlots> families_ = {};
};

}  // namespace colonnade::rocks
