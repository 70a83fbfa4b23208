#include "thrift/server/future.h"

#include <fmt/core.h>

#include "exec/task.h"

namespace colonnade::thrift {

void Future::Begin(int64_t id) {
  const std::lock_guard lock(mutex_);
  if (!cancelled_.stop_requested()) outstanding_.insert(id);
}

bool Future::Offer(AsyncResult result, std::function<void()> resume) {
  const std::lock_guard lock(mutex_);
  if (!outstanding_.contains(result.id)) return false;
  if (queued_bytes_ >= capacity_) {
    waiting_.push_back({std::move(result), std::move(resume)});
    return false;
  }
  Enqueue(std::move(result));
  return true;
}

void Future::Withdraw(int64_t id, bool keep_errors) {
  const auto goes = [&](const AsyncResult& result) {
    return result.id == id && !(keep_errors && result.error);
  };
  std::unique_lock lock(mutex_);
  std::erase_if(waiting_, [id](const Waiting& waiting) { return waiting.result.id == id; });
  std::erase_if(queue_, goes);
  queued_bytes_ = 0;
  for (const AsyncResult& result : queue_) queued_bytes_ += result.cells.bytes();
  outstanding_.erase(id);
  changed_.notify_all();
  AdmitWaiting(lock);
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
  outstanding_.clear();
  changed_.notify_all();
}

bool Future::IsEmpty() const {
  const std::lock_guard lock(mutex_);
  return queue_.empty();
}

bool Future::IsFull() const {
  const std::lock_guard lock(mutex_);
  return queued_bytes_ >= capacity_;
}

bool Future::HasOutstanding() const {
  const std::lock_guard lock(mutex_);
  return !outstanding_.empty();
}

void Future::Enqueue(AsyncResult result) {
  if (result.is_last) outstanding_.erase(outstanding_.find(result.id));
  queued_bytes_ += result.cells.bytes();
  queue_.push_back(std::move(result));
  changed_.notify_all();
}

void Future::AdmitWaiting(std::unique_lock<std::mutex>& lock) {
  std::vector<std::function<void()>> resumes;
  for (; !waiting_.empty() && queued_bytes_ < capacity_; waiting_.pop_front()) {
    Waiting& first = waiting_.front();
    if (!first.result.is_last) resumes.push_back(std::move(first.resume));
    Enqueue(std::move(first.result));
  }
  lock.unlock();
  for (const auto& resume : resumes) resume();
}

}  // namespace colonnade::thrift
