#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "exec/collecting.h"

namespace colonnade::stages {

// Passes each row to `write(row)`, calls `flush()`, and yields one row: the sum of what `write`
// returned, which is how many items it wrote (a bool counts as 0 or 1). A failure or a kill stops
// the reading, and skips `flush`. A rewind repeats the count, not the writes.
template <class Row, class Write, class Flush>
BatchIteratorPtr<int64_t> WriteAll(BatchIteratorPtr<Row> source, Write write, Flush flush) {
  struct Sink {
    void Add(const Row& row) { written += write(row); }
    std::vector<int64_t> Finish() {
      flush();
      return {written};
    }

    Write write;
    Flush flush;
    int64_t written = 0;
  };
  return Collect(std::move(source), Sink{std::move(write), std::move(flush)});
}

}  // namespace colonnade::stages
