#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "colonnade/database.h"

#pragma GCC visibility push(default)

namespace colonnade {

struct CopyOptions {
  // A table, or a namespace with all beneath it. It keeps its path.
  std::string path = "/";
  int threads = 4;
  // Told of the cells and their bytes so far, on any thread, one call at a time.
  std::function<void(int64_t cells, int64_t bytes)> on_progress = {};
  std::stop_token stop = {};
};

struct TableChecksum {
  int64_t cells = 0;
  uint64_t sum = 0;  // Of their keys, timestamps and values. It means nothing outside one call.

  bool operator==(const TableChecksum&) const = default;
};

struct CopiedTable {
  std::string path = {};
  // They differ if either table was written, or cells expired, while the copy ran.
  TableChecksum source = {};
  TableChecksum destination = {};
  bool was_there = false;  // It had cells before any copy began, and so was only compared.
};

// Copies tables with their schemas, indexes, object stores, versions and timestamps, and then reads
// both sides again. A call that is cut short goes on, when it is repeated, from what it has noted
// in the destination's table /sys/copies.
std::vector<CopiedTable> Copy(const std::shared_ptr<Database>& from,
                              const std::shared_ptr<Database>& to, const CopyOptions& options = {});
// The same from a server at HOST:PORT that has only Hypertable's own methods.
std::vector<CopiedTable> CopyFromHypertable(const std::string& address,
                                            const std::shared_ptr<Database>& to,
                                            const CopyOptions& options = {});

}  // namespace colonnade

#pragma GCC visibility pop
