#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace colonnade {

// A readers-writer lock. Unlike std::shared_mutex it lets no new sharer pass one who waits to have
// it alone, and that wait can be stopped. It is not recursive.
class Gate {
 public:
  class Shared {
   public:
    explicit Shared(Gate& gate);
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared();

   private:
    Gate& gate_;
  };

  class Exclusive {
   public:
    // Throws kCancelled if it is stopped while it waits.
    explicit Exclusive(Gate& gate, const std::stop_token& stop = {});
    Exclusive(const Exclusive&) = delete;
    Exclusive& operator=(const Exclusive&) = delete;
    ~Exclusive();

   private:
    Gate& gate_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  int sharers_ = 0;
  bool closed_ = false;  // Someone has the gate alone, or is waiting for the sharers to leave.
};

}  // namespace colonnade
