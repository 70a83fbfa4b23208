#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "colonnade/query.h"
#include "colonnade/rows.h"

namespace colonnade::formats {

// Reads typed rows one at a time, with each value as its canonical text. Not thread-safe.
class TextRows {
 public:
  // The rows must outlive this object.
  explicit TextRows(Rows& rows) : rows_(rows), texts_(rows.columns.size()) {}

  // Returns the next row, which lasts until the next call, or null at the end. NULL is a missing
  // field.
  const ResultLine* Next();

 private:
  Rows& rows_;
  const RowBatch* batch_ = nullptr;
  size_t next_ = 0;  // In the batch.
  std::vector<std::string> texts_;
  ResultLine line_;
};

}  // namespace colonnade::formats
