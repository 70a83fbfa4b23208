#include "server/mutator.h"

#include <fmt/core.h>

#include "exec/log.h"

namespace colonnade::server {

void Mutator::Write(std::span<const CellView> cells) {
  size_t bytes = cells.size_bytes();
  for (const CellView& cell : cells) bytes += cell.bytes();
  const std::lock_guard lock(mutex_);
  unflushed_bytes_ += bytes;
  writer_->Write(cells);
  Touch();
}

void Mutator::Flush() {
  const std::lock_guard lock(mutex_);
  writer_->Flush();
  unflushed_bytes_ = 0;
}

void Mutator::Discard() {
  const std::lock_guard lock(mutex_);
  writer_->Discard();
  unflushed_bytes_ = 0;
}

// A flush may wait for long, so it runs on the pool. If it fails, the cells stay buffered for the
// client's own flush, which reports the cause.
bool Mutator::Evict(std::string_view /*reason*/) {
  if (!eviction_.done() || unflushed_bytes_.exchange(0) == 0) return false;
  eviction_.Start([this] {
    try {
      Flush();
    } catch (const std::exception& error) {
      LogWarning(fmt::format("the flush of an idle mutator failed: {}", error.what()));
    }
  });
  return false;
}

void PeriodicFlusher::Add(std::weak_ptr<Mutator> mutator, std::chrono::milliseconds interval) {
  const std::lock_guard lock(mutex_);
  // The turns of closed mutators would otherwise pile up for as long as their intervals.
  if (turns_.size() > 2 * turns_after_pruning_) {
    std::erase_if(turns_, [](const auto& turn) { return turn.second.mutator.expired(); });
    turns_after_pruning_ = turns_.size();
  }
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
      } catch (const std::exception& error) {
        LogWarning(fmt::format("a periodic flush failed: {}", error.what()));
      }
      Add(mutator, rest);
    }
    lock.lock();
  }
}

}  // namespace colonnade::server
