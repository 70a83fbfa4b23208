#pragma once

#include <initializer_list>
#include <vector>

#include "colonnade/rows.h"

namespace colonnade {

// Gathers a small result, such as that of SHOW, in memory.
class Listing {
 public:
  explicit Listing(std::vector<ResultColumn> columns);

  // Copies a row. REQUIRES: it has a value of the right type for each column.
  void Add(std::initializer_list<Datum> row);
  Rows Finish() &&;

 private:
  std::vector<ResultColumn> columns_;
  RowBatch batch_;
};

}  // namespace colonnade
