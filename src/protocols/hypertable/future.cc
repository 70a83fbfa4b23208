#include "protocols/hypertable/future.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/task.h"

namespace colonnade::thrift {

Future::Future(size_t capacity_bytes, const server::Reaper& reaper)
    : reaper_(reaper), capacity_(std::min(capacity_bytes, reaper.allowance_bytes() / 2)) {}

void Future::Begin(int64_t id) {
  const std::lock_guard lock(mutex_);
  if (!cancelled_.stop_requested()) outstanding_.insert(id);
}

bool Future::AskForRoom(int64_t id, std::function<void()> resume) {
  const std::lock_guard lock(mutex_);
  if (HasRoom()) return true;
  asking_.emplace_back(id, std::move(resume));
  return false;
}

bool Future::Offer(AsyncResult result, std::function<void()> resume) {
  const std::lock_guard lock(mutex_);
  if (!outstanding_.contains(result.id)) return false;
  if (!HasRoom()) {
    waiting_.push_back({std::move(result), std::move(resume)});
    return false;
  }
  Enqueue(std::move(result));
  return true;
}

void Future::Withdraw(int64_t id, bool keep_errors) {
  std::unique_lock lock(mutex_);
  Forget(id, keep_errors);
  AdmitWaiting(lock);
}

bool Future::FailScan(int64_t id, const Error& error) {
  const auto has_cells = [id](const AsyncResult& result) {
    return result.id == id && !result.error;
  };
  std::unique_lock lock(mutex_);
  if (!outstanding_.contains(id) && std::ranges::none_of(queue_, has_cells)) return false;
  Forget(id, /*keep_errors=*/false);
  outstanding_.insert(id);
  Enqueue({.id = id, .is_scan = true, .error = error});
  AdmitWaiting(lock);
  return true;
}

void Future::Forget(int64_t id, bool keep_errors) {
  const auto goes = [&](const AsyncResult& result) {
    return result.id == id && !(keep_errors && result.error);
  };
  std::erase_if(asking_, [id](const auto& asker) { return asker.first == id; });
  std::erase_if(waiting_, [id](const Waiting& waiting) { return waiting.result.id == id; });
  std::erase_if(queue_, goes);
  queued_bytes_ = 0;
  for (const AsyncResult& result : queue_) queued_bytes_ += result.cells.bytes();
  outstanding_.erase(id);
  changed_.notify_all();
}

void Future::Disown(int64_t id) {
  const std::lock_guard lock(mutex_);
  for (AsyncResult& result : queue_) {
    if (result.id == id) result.id = 0;
  }
  for (Waiting& waiting : waiting_) {
    if (waiting.result.id != id) continue;
    waiting.result.id = 0;
    outstanding_.insert(0);
  }
  outstanding_.erase(id);
}

std::optional<AsyncResult> Future::Take(std::chrono::milliseconds timeout,
                                        const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto is_decided = [this] { return !queue_.empty() || outstanding_.empty(); };
  if (!(timeout.count() > 0 ? changed_.wait_for(lock, stop, timeout, is_decided)
                            : changed_.wait(lock, stop, is_decided))) {
    ThrowIfStopped(stop);
    throw Error(Code::kTimeout, fmt::format("no result came within {} ms", timeout.count()));
  }
  if (queue_.empty()) return std::nullopt;
  AsyncResult result = std::move(queue_.front());
  queue_.pop_front();
  Touch();
  queued_bytes_ -= result.cells.bytes();
  AdmitWaiting(lock);
  return result;
}

void Future::Cancel() {
  cancelled_.request_stop();
  const std::lock_guard lock(mutex_);
  queue_.clear();
  queued_bytes_ = 0;
  waiting_.clear();
  asking_.clear();
  outstanding_.clear();
  changed_.notify_all();
}

bool Future::IsEmpty() const {
  const std::lock_guard lock(mutex_);
  return queue_.empty();
}

bool Future::IsFull() const {
  const std::lock_guard lock(mutex_);
  return !HasRoom();
}

bool Future::HasOutstanding() const {
  const std::lock_guard lock(mutex_);
  return !outstanding_.empty();
}

bool Future::HasRoom() const {
  return queued_bytes_ < capacity_ && (queued_bytes_ == 0 || !reaper_.is_short_of_memory());
}

void Future::Enqueue(AsyncResult result) {
  if (result.is_last) outstanding_.erase(outstanding_.find(result.id));
  queued_bytes_ += result.cells.bytes();
  queue_.push_back(std::move(result));
  changed_.notify_all();
}

void Future::AdmitWaiting(std::unique_lock<std::mutex>& lock) {
  std::vector<std::function<void()>> resumes;
  for (; !waiting_.empty() && HasRoom(); waiting_.pop_front()) {
    Waiting& first = waiting_.front();
    if (!first.result.is_last) resumes.push_back(std::move(first.resume));
    Enqueue(std::move(first.result));
  }
  // A few are enough to fill the room. Each leads to a result or a withdrawal, and so back here.
  constexpr size_t kMostResumed = 8;
  for (; !asking_.empty() && resumes.size() < kMostResumed && HasRoom(); asking_.pop_front()) {
    resumes.push_back(std::move(asking_.front().second));
  }
  lock.unlock();
  for (const auto& resume : resumes) resume();
}

}  // namespace colonnade::thrift
