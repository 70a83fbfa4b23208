#include "engine/mongodb/commit_groups.h"

#include <algorithm>

namespace colonnade::mongo {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostJobs = 64;
// A group that takes longer, as one does whose router hangs, no longer holds up the next.
constexpr auto kLongestQueueing = 100ms;
constexpr auto kLongestWaitForWriters = 2ms;

}  // namespace

void CommitGroups::Join(Job& job, absl::FunctionRef<void(std::span<Job* const>)> run) {
  std::unique_lock lock(mutex_);
  if (!forming_) forming_ = std::make_shared<Group>();
  const std::shared_ptr<Group> group = forming_;
  group->jobs.push_back(&job);
  const auto is_full = [&group] { return group->jobs.size() == kMostJobs; };
  const auto has_all = [&] { return is_full() || group->jobs.size() >= awaited_; };
  if (is_full()) forming_.reset();
  if (group->jobs.size() > 1) {
    if (has_all()) group->changed.notify_one();
    return group->ended.wait(lock, [&group] { return group->has_run; });
  }

  group->changed.wait_for(lock, kLongestQueueing, [&] { return running_ == 0 || is_full(); });
  group->changed.wait_until(lock, Clock::time_point(awaited_until_), has_all);
  if (forming_ == group) forming_.reset();
  ++running_;
  lock.unlock();
  const Clock::time_point start = Clock::now();
  run(group->jobs);
  const Clock::time_point end = Clock::now();

  lock.lock();
  --running_;
  awaited_ = group->jobs.size() + (forming_ ? forming_->jobs.size() : 0);
  awaited_until_ = end + std::min<Clock::duration>((end - start) / 8, kLongestWaitForWriters);
  group->has_run = true;
  group->ended.notify_all();
  if (forming_) forming_->changed.notify_one();
}

}  // namespace colonnade::mongo
