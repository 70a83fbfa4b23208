#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

namespace grpc {
class ServerContext;
}

namespace colonnade::bigtable {

// Turns the end of a client's interest in a call into a request to stop. gRPC's synchronous API can
// only be asked about that, so a thread asks for every call that has run for a moment. It also ends
// a call whose client has taken no response for too long. Thread-safe.
class RunningCalls {
 public:
  using Clock = std::chrono::steady_clock;

  // One call, for as long as it runs.
  class Entry {
   public:
    Entry(RunningCalls& calls, grpc::ServerContext& context);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    std::stop_token stop_token() const { return stop_.get_token(); }
    // Stops the call's work, and tells the client that it is cancelled. Any thread may call it.
    void Cancel();
    // Says whether the call is waiting for its client to take a response.
    void SetSending(bool is_sending) {
      sending_since_ = is_sending ? Clock::now() : Clock::time_point::max();
    }

   private:
    friend class RunningCalls;

    RunningCalls& calls_;
    grpc::ServerContext& context_;
    std::stop_source stop_;
    std::atomic<Clock::time_point> sending_since_ = Clock::time_point::max();
    bool has_been_seen_ = false;  // By the thread, in an earlier round.
    std::list<Entry*>::iterator place_;
  };

  explicit RunningCalls(Clock::duration idle_timeout) : idle_timeout_(idle_timeout) {}

  // Asks every call to stop, and every later one.
  void StopAll();
  bool is_stopping() const { return is_stopping_; }

 private:
  void Watch(const std::stop_token& stop);

  const Clock::duration idle_timeout_;
  std::mutex mutex_;
  std::condition_variable_any has_calls_;
  std::list<Entry*> entries_;
  bool is_asleep_ = false;  // Whether the thread is waiting for a call.
  std::atomic<bool> is_stopping_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) { Watch(stop); }};
};

}  // namespace colonnade::bigtable
