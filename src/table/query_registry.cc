#include "table/query_registry.h"

#include <fmt/format.h>

#include <atomic>
#include <chrono>

#include "api/running_query.h"
#include "exec/log.h"
#include "model/utf8.h"

namespace colonnade {

class QueryRegistry::Query final : public TrackedQuery {
 public:
  Query(std::shared_ptr<QueryRegistry> registry, std::string text, std::string owner)
      : registry_(std::move(registry)), text_(std::move(text)), owner_(std::move(owner)) {
    const std::lock_guard lock(registry_->mutex_);
    id_ = ++registry_->last_id_;
    registry_->queries_[id_] = this;
  }
  ~Query() override {
    const auto age = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start_);
    if (registry_->slow_.count() != 0 && age >= registry_->slow_) {
      const std::string of_owner = owner_.empty() ? "" : " of " + InQuotes(owner_);
      LogWarning(fmt::format("slow query{}: {} ms, {} rows: {}", of_owner, age.count(),
                             rows_.load(), InQuotes(text_)));
    }
    const std::lock_guard lock(registry_->mutex_);
    registry_->queries_.erase(id_);
  }

  std::stop_token stop_token() const override { return stop_.get_token(); }
  void Kill() override { stop_.request_stop(); }
  void AddRows(int64_t rows) override { rows_.fetch_add(rows, std::memory_order_relaxed); }

  std::stop_source stop_source() const { return stop_; }
  QueryStatus status() const { return {id_, text_, Clock::now() - start_, rows_, owner_}; }

 private:
  using Clock = std::chrono::steady_clock;

  const std::shared_ptr<QueryRegistry> registry_;
  const std::string text_;
  const std::string owner_;
  const Clock::time_point start_ = Clock::now();
  int64_t id_ = 0;
  std::stop_source stop_;
  std::atomic<int64_t> rows_ = 0;
};

std::unique_ptr<TrackedQuery> QueryRegistry::Track(std::string text, std::string owner) {
  if (text.size() > kListedBytes) text = text.substr(0, kListedBytes);
  return std::make_unique<Query>(shared_from_this(), std::move(text), std::move(owner));
}

std::vector<QueryStatus> QueryRegistry::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<QueryStatus> statuses;
  statuses.reserve(queries_.size());
  for (const auto& [id, query] : queries_) statuses.push_back(query->status());
  return statuses;
}

bool QueryRegistry::Kill(int64_t id) const {
  std::unique_lock lock(mutex_);
  const auto found = queries_.find(id);
  if (found == queries_.end()) return false;
  // The stop's callbacks may end the query, which takes the lock.
  std::stop_source stop = found->second->stop_source();
  lock.unlock();
  stop.request_stop();
  return true;
}

}  // namespace colonnade
