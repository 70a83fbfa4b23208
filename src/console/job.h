#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "console/json.h"

namespace colonnade::console {

// Work that may outlast a call, such as a query or an import. It runs on a thread of its own and
// sends events, which the page takes. Its destructor cancels it, and waits for it. Thread-safe.
//
// A result of any size costs little, because the work waits in Deliver() until the page asks for
// more. So it is never further ahead of the page than one part.
class Job {
 public:
  // Starts the work. What that throws becomes the job's error.
  explicit Job(std::function<void(Job&)> work);
  ~Job() { Cancel(); }

  // Adds an event for the page.
  void Send(Json event);
  // Adds an event, and waits until the page has taken it. Throws kCancelled, or kTimeout if the
  // page has not come for ten minutes.
  void Deliver(Json event);
  // Replaces what the page is told of the work's progress.
  void Report(Json progress);
  // Requested by Cancel().
  std::stop_token stop() const { return stop_.get_token(); }

  // Returns the new `events`, the `progress`, whether the job `has_ended`, and then any `error`. It
  // waits a moment for an event or the end, but no longer, so that the page sees the progress.
  Json Take();
  // Asks the work to end, and does not wait for that.
  void Cancel() { stop_.request_stop(); }

 private:
  void Run(std::function<void(Job&)> work);

  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Json events_ = Json::array();
  Json progress_;
  Json error_;
  bool has_ended_ = false;
  std::jthread thread_;  // Last, since it uses the others.
};

}  // namespace colonnade::console
