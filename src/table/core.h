#pragma once

#include <atomic>
#include <cassert>
#include <memory>
#include <mutex>
#include <random>
#include <utility>

#include "colonnade/internal/process_owner.h"
#include "colonnade/options.h"
#include "engine/engine.h"
#include "engine/memory_budget.h"
#include "table/catalog/catalog.h"
#include "table/expiry_clock.h"

namespace colonnade {

// The state that all tables of one open database share. Thread-safe.
struct Core {
  // REQUIRES: `options` has its memory size and its clock.
  Core(std::unique_ptr<Engine> opened, const Options& options)
      : expiry(options.clock),
        budget{options.memory_bytes},
        slow_query_time(options.slow_query_time),
        packing(options.packing),
        engine(std::move(opened)),
        catalog(*engine) {
    assert(options.memory_bytes != 0 && options.clock);
  }

  // Returns how many bytes one Writer, or one rewrite of a group, gathers before it commits them.
  size_t flush_bytes() const { return std::min(budget.writer_run(), limits.commit_bytes); }

  const ProcessOwner owner;
  ExpiryClock expiry;
  std::mutex setback_mutex;  // Held while `expiry` is brought back to the clock.
  const MemoryBudget budget;
  const std::chrono::milliseconds slow_query_time;
  const std::function<bool()> packing;  // As in Options.
  const std::unique_ptr<Engine> engine;
  const EngineLimits limits = engine->limits();
  Catalog catalog;
  // The bytes that all Writers have gathered and not yet committed.
  std::atomic<size_t> buffered_bytes = 0;
  // The bytes that the writes of all open transactions take.
  std::atomic<size_t> transaction_bytes = 0;
  // For Change::transaction. It starts at random, so that no two processes share a number.
  std::atomic<uint64_t> next_commit_id =
      uint64_t{std::random_device()()} << 31 ^ std::random_device()();
};

}  // namespace colonnade
