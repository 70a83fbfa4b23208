#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/rows/row_walk.h"

namespace colonnade {

// Turns the stored keys of a typed table's rows straight into values, without showing a pack as its
// cells first. That is right wherever each stored value is current and live. Not thread-safe.
class RowDecoder {
 public:
  // Returns nullopt unless the table has no TTL, and the columns are plain ones of one version, in
  // the key's access group. The arguments must outlive it. It heeds no pending erase.
  static std::optional<RowDecoder> For(const Layout& layout, std::span<const StoredColumn> columns);

  // Where its rows are, as they are stored.
  const Space& space() const { return space_; }

  // Empties a batch, so that it can take about so many rows.
  void Reset(RowBatch& batch, size_t rows) const;
  // Adds the cursor's row to the batch, if it exists, and moves the cursor past it.
  // REQUIRES: the cursor goes forward in space(), and is at the first key of a row.
  void ReadRow(Cursor& stored, RowBatch& batch);

 private:
  static constexpr int16_t kUnwanted = -1;

  RowDecoder(const Layout& layout, std::span<const StoredColumn> columns);

  void Take(uint8_t family, std::string_view text, RowBatch& batch);
  void TakeKey(RowBatch& batch);

  const Layout* layout_;
  std::span<const StoredColumn> columns_;
  Space space_;
  uint8_t key_family_;                // A row exists just when it has this cell.
  uint8_t last_family_;               // No later one is wanted.
  std::array<int16_t, 256> places_;   // Of the columns, by family id.
  std::vector<size_t> keyed_places_;  // Of the columns that the row key gives.

  // Of the current row.
  std::string row_part_;
  bool exists_ = false;
  std::vector<Datum> key_values_;
  std::string scratch_;
};

}  // namespace colonnade
