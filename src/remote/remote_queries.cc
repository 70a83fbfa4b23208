#include "remote/remote_queries.h"

#include <atomic>

#include "ColonnadeService.h"
#include "exec/task.h"

namespace colonnade::thrift {

class RemoteQueries::Query final : public TrackedQuery {
 public:
  Query(std::shared_ptr<RemoteQueries> owner, int64_t handle)
      : owner_(std::move(owner)), handle_(owner_->server_, handle) {}
  ~Query() override {
    if (owner_->server_->owner().is_inherited()) return;
    const std::lock_guard lock(owner_->mutex_);
    owner_->queries_.erase(handle_.id());
  }

  std::stop_token stop_token() const override { return stop.get_token(); }
  void Kill() override { stop.request_stop(); }
  void AddRows(int64_t rows) override { new_rows.fetch_add(rows, std::memory_order_relaxed); }

  std::stop_source stop;
  std::atomic<int64_t> new_rows = 0;

 private:
  const std::shared_ptr<RemoteQueries> owner_;
  const RemoteHandle handle_;
};

std::shared_ptr<RemoteQueries> RemoteQueries::New(std::shared_ptr<Connections> server) {
  // A child of fork() leaves its copy alone, since it would wait for a reporter that it lacks.
  return {new RemoteQueries(std::move(server)), [](const RemoteQueries* queries) {
            if (!queries->server_->owner().is_inherited()) delete queries;
          }};
}

std::unique_ptr<TrackedQuery> RemoteQueries::Track(const std::string& text) {
  const int64_t handle =
      server_->Call(COLONNADE_METHOD(db_track_query), [&](auto& in) { in.text = text; });
  auto query = std::make_unique<Query>(shared_from_this(), handle);
  const std::lock_guard lock(mutex_);
  queries_[handle] = query.get();
  if (!reporter_.joinable()) {
    reporter_ = std::jthread([this](const std::stop_token& stop) { ReportRegularly(stop); });
  }
  added_.notify_one();
  return query;
}

void RemoteQueries::Report(const std::stop_token& stop) {
  server_->owner().Check();
  std::map<int64_t, int64_t> new_rows;
  std::map<int64_t, std::stop_source> stops;
  std::unique_lock lock(mutex_);
  for (const auto& [handle, query] : queries_) {
    new_rows[handle] = query->new_rows.exchange(0);
    stops.emplace(handle, query->stop);
  }
  lock.unlock();
  if (new_rows.empty()) return;
  const auto fill = [&](auto& in) { in.new_rows = std::move(new_rows); };
  for (const int64_t killed : server_->Call(COLONNADE_METHOD(db_report_queries), fill, stop)) {
    stops[killed].request_stop();
  }
}

void RemoteQueries::ReportRegularly(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInterval(200);
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, stop, [this] { return !queries_.empty(); });
    lock.unlock();
    SleepFor(kInterval, stop);
    try {
      Report(stop);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the queries' own calls will say so.
    }
  }
}

}  // namespace colonnade::thrift
