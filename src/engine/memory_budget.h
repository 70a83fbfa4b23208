#pragma once

#include <algorithm>
#include <cstddef>

namespace colonnade {

// How Options::memory_bytes is divided.
struct MemoryBudget {
  size_t total = 0;

  // The engine's cache, which holds its blocks, its cached rows and its write buffers.
  size_t cache() const { return total / 2; }
  // The most that the engine's write buffers take of its cache.
  size_t engine_write_buffers() const { return total / 4; }
  // What all Writers together may hold, filling and flushing. Their commits take about as much
  // again, for keys and files; the rest is left to reads.
  size_t writers() const { return total / 4; }
  // What one Writer gathers for one flush. Longer runs would only hold its rows for longer.
  size_t writer_run() const { return std::min<size_t>(writers() / 2, size_t{128} << 20); }
  // What one read may gather, such as the rows that an index names.
  size_t read_workspace() const { return total / 32; }
  // What one sort or grouping may hold before it spills to disk.
  size_t sort_workspace() const { return std::min<size_t>(total / 8, size_t{256} << 20); }
};

}  // namespace colonnade
