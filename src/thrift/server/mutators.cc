#include "thrift/server/mutators.h"

#include <fmt/core.h>

#include "Client_types.h"
#include "api/hypertable_cells.h"
#include "exec/log.h"
#include "thrift/wire/method.h"

namespace colonnade::thrift {

WriterOptions WriterOptionsOf(int32_t flags) {
  using Flag = ht::MutatorFlag;
  return {.ignore_unknown_families = (flags & Flag::IGNORE_UNKNOWN_CFS) != 0,
          .sync_automatic_flushes = (flags & (Flag::NO_LOG_SYNC | Flag::NO_LOG)) == 0};
}

void Mutator::Write(std::span<const CellView> cells) {
  const std::lock_guard lock(mutex_);
  writer_->Write(cells);
}

void Mutator::Flush() {
  const std::lock_guard lock(mutex_);
  writer_->Flush();
}

void Mutator::Discard() {
  const std::lock_guard lock(mutex_);
  writer_->Discard();
}

void PeriodicFlusher::Add(std::weak_ptr<Mutator> mutator, std::chrono::milliseconds interval) {
  const std::lock_guard lock(mutex_);
  turns_.emplace(Clock::now() + interval, Turn{std::move(mutator), interval});
  changed_.notify_one();
}

void PeriodicFlusher::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !turns_.empty(); }) && !stop.stop_requested()) {
    if (const Clock::time_point due = turns_.begin()->first; due > Clock::now()) {
      changed_.wait_until(lock, stop, due, [&] { return turns_.begin()->first < due; });
      continue;
    }
    const Turn turn = turns_.extract(turns_.begin()).mapped();
    lock.unlock();
    if (const std::shared_ptr<Mutator> mutator = turn.mutator.lock()) {
      std::chrono::milliseconds rest = turn.interval;
      try {
        mutator->Flush();
      } catch (const Error& error) {
        LogWarning(fmt::format("a periodic flush failed: {}", error.what()));
        if (error.code() == Code::kTableNotFound) mutator->Discard();
        rest = std::max<std::chrono::milliseconds>(rest, std::chrono::seconds(1));
      }
      Add(mutator, rest);
    }
    lock.lock();
  }
}

std::shared_ptr<Mutator> SharedMutators::Get(const Key& key, const std::shared_ptr<Table>& table,
                                             bool refresh) {
  // No call flushes a shared mutator, so one without an interval gets a short one.
  constexpr int32_t kPromptMilliseconds = 50;
  std::string table_id = table->Id();
  std::shared_ptr<Mutator> replaced;  // It flushes after the lock is released.
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= limit_ && !entries_.contains(key)) {
    throw Error(Code::kLimitExceeded,
                fmt::format("the server has its {} shared mutators (--max-handles)", limit_));
  }
  Entry& entry = entries_[key];
  if (refresh || entry.table_id != table_id) {
    replaced = entry.mutator;
    entry = {std::move(table_id),
             std::make_shared<Mutator>(NewHypertableWriter(table, WriterOptionsOf(key.flags)))};
    flusher_.Add(entry.mutator,
                 std::chrono::milliseconds(key.flush_interval_ms > 0 ? key.flush_interval_ms
                                                                     : kPromptMilliseconds));
  }
  return entry.mutator;
}

}  // namespace colonnade::thrift
