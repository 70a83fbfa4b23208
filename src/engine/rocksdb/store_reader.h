#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/cursor.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// Reads a store as of a snapshot, or as it is at each call.
class StoreReader final : public SpaceReader {
 public:
  // Whether a reader sees each commit as it is made, or only those before its construction.
  enum class Sees : uint8_t { kLatest, kSnapshot };

  // `store` must outlive the reader.
  explicit StoreReader(const Store& store, Sees sees = Sees::kLatest);
  StoreReader(const StoreReader&) = delete;
  StoreReader& operator=(const StoreReader&) = delete;
  ~StoreReader() override;

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options = {}) const override;
  std::optional<std::string> Get(const Space& space, std::string_view key) const override;
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override;
  bool estimates_are_cheap() const override { return true; }
  bool IsStillCurrent(const Space& space, std::string_view row_part) const override;

 private:
  const Store& store_;
  ChangeClock::Moment snapshot_moment_ = 0;
  const rocksdb::Snapshot* snapshot_ = nullptr;
};

}  // namespace colonnade::rocks
