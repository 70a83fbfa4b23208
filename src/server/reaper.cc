#include "server/reaper.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "exec/task.h"

namespace colonnade::server {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kRoundInterval{100};
constexpr milliseconds kUrgentRoundInterval{10};
// Reading a few batches again costs little beside a pause of this length.
constexpr milliseconds kShrinkAfter{2000};
// A scan that has shrunk to less than this is not what makes memory short.
constexpr size_t kLeastWorthExpiring = size_t{16} << 10;

// Returns how long a resource must have been idle to be evicted, while its kind holds so much.
milliseconds GraceOf(const Reclaimable& resource, size_t held_bytes, size_t allowance_bytes) {
  constexpr size_t kFarBeyond = 4;
  if (resource.is_writer()) return milliseconds(100);
  return milliseconds(held_bytes > kFarBeyond * allowance_bytes ? 1000 : 10'000);
}

}  // namespace

struct Reaper::Entry {
  explicit Entry(Reclaimable* watched) : resource(watched) {}

  // Calls `visit` with the resource, and returns true, unless its lease has ended.
  template <class Visitor>
  bool Visit(Visitor visit) {
    const std::lock_guard lock(mutex);
    if (resource != nullptr) visit(*resource);
    return resource != nullptr;
  }

  std::mutex mutex;
  Reclaimable* resource;
};

struct Reaper::Holder {
  Entry* entry;
  Clock::time_point last_use;
  size_t bytes;
};

Reaper::Lease::Lease(Reaper& reaper, std::shared_ptr<Reclaimable> resource)
    : resource_(std::move(resource)), entry_(std::make_shared<Entry>(resource_.get())) {
  const std::lock_guard lock(reaper.mutex_);
  reaper.added_.push_back(entry_);
}

Reaper::Lease::~Lease() {
  const std::lock_guard lock(entry_->mutex);
  entry_->resource = nullptr;
}

Reaper::Reaper(size_t allowance_bytes, milliseconds idle_timeout)
    : allowance_bytes_(allowance_bytes), idle_timeout_(idle_timeout) {}

void Reaper::Run(const std::stop_token& stop) {
  while (SleepFor(is_short_of_memory() ? kUrgentRoundInterval : kRoundInterval, stop)) {
    {
      const std::lock_guard lock(mutex_);
      std::ranges::move(std::exchange(added_, {}), std::back_inserter(entries_));
    }
    const Clock::time_point now = Clock::now();
    std::vector<Holder> readers;
    std::vector<Holder> writers;
    Survey(now, readers, writers);
    EnforceAllowance(readers, now);
    EnforceAllowance(writers, now);
  }
}

void Reaper::Survey(Clock::time_point now, std::vector<Holder>& readers,
                    std::vector<Holder>& writers) {
  const std::string timed_out = fmt::format("it was not used for {:g} s (--idle-timeout)",
                                            std::chrono::duration<double>(idle_timeout_).count());
  std::erase_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return !entry->Visit([&](Reclaimable& resource) {
      resource.Poll();
      const Clock::time_point last_use = resource.last_use();
      if (last_use >= now) return;
      if (now - last_use >= idle_timeout_) Evict(resource, timed_out);
      if (now - last_use >= kShrinkAfter) resource.Shrink();
      const size_t bytes = resource.held_bytes();
      if (bytes != 0)
        (resource.is_writer() ? writers : readers).push_back({entry.get(), last_use, bytes});
    });
  });
}

void Reaper::EnforceAllowance(std::vector<Holder>& holders, Clock::time_point now) {
  size_t total = 0;
  for (const Holder& holder : holders) total += holder.bytes;
  if (total <= allowance_bytes_) return;

  std::ranges::sort(holders, {}, &Holder::last_use);
  const auto reclaim_by = [&](auto step) {
    for (Holder& holder : holders) {
      if (total <= allowance_bytes_) return;
      size_t bytes_left = 0;
      holder.entry->Visit([&](Reclaimable& resource) {
        step(resource, holder);
        bytes_left = resource.held_bytes();
      });
      total = total - std::exchange(holder.bytes, bytes_left) + bytes_left;
    }
  };
  reclaim_by([](Reclaimable& resource, const Holder& /*holder*/) { resource.Shrink(); });
  reclaim_by([&](Reclaimable& resource, const Holder& holder) {
    const bool is_spared = &holder == &holders.back() || holder.bytes < kLeastWorthExpiring;
    if (is_spared && !resource.is_writer()) return;
    if (now - resource.last_use() < GraceOf(resource, total, allowance_bytes_)) return;
    Evict(resource, "it was idle while the server needed its memory (--memory)");
  });
}

void Reaper::Evict(Reclaimable& resource, std::string_view reason) {
  if (resource.Evict(reason)) log_.Warn(fmt::format("a client's read expired because {}", reason));
}

}  // namespace colonnade::server
