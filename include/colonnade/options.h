#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "colonnade/cell.h"

#pragma GCC visibility push(default)

namespace colonnade {

inline constexpr size_t kMinMemoryBytes = size_t{16} << 20;

// The PEM files of one side of a TLS connection. Either all are given, or none.
struct TlsFiles {
  std::string certificate = {};  // Its own, and then any intermediate ones.
  std::string key = {};
  std::string authority = {};  // The certificates that may have signed the other side's.

  bool empty() const { return certificate.empty() && key.empty() && authority.empty(); }
};

// How to open a database. A server has options of its own, so a remote database uses only `tls`.
struct Options {
  // Bounds caches and buffers together; at least kMinMemoryBytes. 0 takes a quarter of the memory
  // of the machine, or of its container.
  size_t memory_bytes = 0;

  // A commit of at least this size is written as sorted files, skipping the log and the memory
  // table. 0 picks a size that suits `memory_bytes`.
  size_t bulk_commit_bytes = 0;

  // The least time between two background passes that free the space of expired and surplus
  // versions. 0 leaves that to Table::Compact().
  std::chrono::milliseconds sweep_interval = std::chrono::minutes(1);

  // The source of timestamps and of the time for expiry, by default the system's clock. It is
  // called from any thread.
  std::function<Timestamp()> clock = {};

  // A tracked query that lasts this long is logged when it ends. 0 logs none.
  std::chrono::milliseconds slow_query_time = {};

  // Opens a directory whose log is damaged or missing, and gives up the commits from the damage on.
  bool salvage = false;
  // Opens a directory without changing it, beside any others who do so. Writes throw kReadOnly.
  bool read_only = false;
  // For tests: it is asked at each commit whether that packs its rows, as COMPACT would, or makes
  // no pack at all. No answer depends on it. Without it, the new rows of typed tables are packed.
  std::function<bool()> packing = {};

  TlsFiles tls = {};
};

}  // namespace colonnade

#pragma GCC visibility pop
