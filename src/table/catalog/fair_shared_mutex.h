#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace colonnade {

// A readers-writer lock. Unlike std::shared_mutex, it lets no new shared holder overtake a thread
// that waits to hold it exclusively, and that wait can be stopped. It is not recursive.
class FairSharedMutex {
 public:
  // Holds the mutex together with other Shared locks, for as long as it lives.
  class Shared {
   public:
    explicit Shared(FairSharedMutex& mutex);
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared();

   private:
    FairSharedMutex& mutex_;
  };

  // Holds the mutex alone, for as long as it lives.
  class Exclusive {
   public:
    // Throws kCancelled if it is stopped while it waits.
    explicit Exclusive(FairSharedMutex& mutex, const std::stop_token& stop = {});
    Exclusive(const Exclusive&) = delete;
    Exclusive& operator=(const Exclusive&) = delete;
    ~Exclusive();

   private:
    FairSharedMutex& mutex_;
  };

  // Returns whether some thread holds it exclusively. For asserts.
  bool IsHeldExclusively() const;

 private:
  mutable std::mutex state_mutex_;
  std::condition_variable_any changed_;
  int sharers_ = 0;
  bool closed_ = false;  // Someone has the mutex alone, or is waiting for the sharers to leave.
};

}  // namespace colonnade
