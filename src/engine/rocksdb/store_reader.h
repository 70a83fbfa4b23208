#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/cursor.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// Reads a store as of a snapshot or, given none, as it is at each call.
class StoreReader final : public SpaceReader {
 public:
  // Takes over the snapshot.
  explicit StoreReader(const Store& store, const rocksdb::Snapshot* snapshot = nullptr)
      : store_(store), snapshot_(snapshot) {}
  StoreReader(const StoreReader&) = delete;
  StoreReader& operator=(const StoreReader&) = delete;
  ~StoreReader() override;

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options = {}) const override;
  std::optional<std::string> Get(const Space& space, std::string_view key) const override;
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override;

 private:
  const Store& store_;
  const rocksdb::Snapshot* snapshot_;
};

}  // namespace colonnade::rocks
