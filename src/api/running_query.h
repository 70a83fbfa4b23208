#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "colonnade/database.h"

namespace colonnade {

// How much of its text the list of queries keeps of each.
inline constexpr size_t kListedBytes = 1000;

// A statement that SHOW QUERIES lists for as long as this object lives. Thread-safe.
class RunningQuery {
 public:
  // A request to `stop` kills it.
  RunningQuery(Database& database, std::string_view statement, const std::stop_token& stop)
      : tracked_(database.TrackQuery(std::string(statement.substr(0, kListedBytes)))),
        kill_on_stop_(stop, [this] { Kill(); }) {}

  // Makes one that is not listed, for a read that its caller lists if it wants to.
  explicit RunningQuery(const std::stop_token& stop)
      : tracked_(std::make_unique<Unlisted>()), kill_on_stop_(stop, [this] { Kill(); }) {}

  // Requested when it is killed.
  std::stop_token stop() const { return tracked_->stop_token(); }
  void Kill() const { tracked_->Kill(); }
  void AddRows(int64_t rows) const { tracked_->AddRows(rows); }

 private:
  class Unlisted final : public TrackedQuery {
   public:
    std::stop_token stop_token() const override { return stop_.get_token(); }
    void Kill() override { stop_.request_stop(); }
    void AddRows(int64_t /*rows*/) override {}

   private:
    std::stop_source stop_;
  };

  const std::unique_ptr<TrackedQuery> tracked_;
  const std::stop_callback<std::function<void()>> kill_on_stop_;
};

}  // namespace colonnade
