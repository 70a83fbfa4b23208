#pragma once

#include <absl/container/flat_hash_map.h>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "colonnade/internal/memory_account.h"
#include "query/plan.h"

namespace colonnade::query {

// The keys of the rows in one batch of one side of a join. Equal values give equal bytes on both
// sides, whatever their numeric types.
class JoinKeys {
 public:
  enum class Side : uint8_t { kLeft, kRight };

  // The keys must outlive this object.
  JoinKeys(std::span<const JoinKey> keys, Side side)
      : keys_(keys), side_(side), values_(keys.size()) {}

  // Evaluates the keys for a batch, which must stay as it is while they are asked for.
  void Load(RowBatch& batch, Context& context);
  // Returns a row's key, which lasts until the next call, or nullopt if no row can equal it.
  std::optional<std::string_view> Of(size_t row);

 private:
  const std::span<const JoinKey> keys_;
  const Side side_;
  std::vector<std::vector<Datum>> values_;
  std::string key_;
};

// Rows of the right side of a join, found by their keys. Not thread-safe.
class JoinTable {
 public:
  static constexpr uint32_t kNoRow = UINT32_MAX;

  // The columns must outlive it.
  JoinTable(std::span<const Column> columns, const Context& context);

  // Copies a batch's rows.
  void Add(const RowBatch& batch, JoinKeys& keys);
  size_t bytes() const;

  // In the order in which they were added.
  RowBatch& rows() { return rows_; }
  // Returns one of the rows with that key, or kNoRow.
  uint32_t First(std::string_view key) const;
  // Returns the next row with the same key, or kNoRow.
  uint32_t After(uint32_t row) const { return next_[row]; }

 private:
  const std::span<const Column> columns_;
  RowBatch rows_;
  absl::flat_hash_map<std::string_view, uint32_t> first_;
  std::vector<uint32_t> next_;
  MemoryCharge charge_;
};

}  // namespace colonnade::query
