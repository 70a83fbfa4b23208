#pragma once

#include <cstdint>

namespace colonnade {

// Remembers which process made an object. A child of fork() has a copy of the object, but none of
// the threads that work for it, and it shares the parent's files and sockets. So the copy must
// refuse every call, and its destructor must neither wait, lock, write nor shut anything down.
// Checking costs no system call. Thread-safe.
class ProcessOwner {
 public:
  ProcessOwner();

  // Whether the caller runs in a descendant of the process that made this object.
  bool is_inherited() const;
  // Throws kInvalidOperation, saying what to do instead, if it is inherited.
  void Check() const;

 private:
  uint32_t forks_;  // How many lay between the first process and the one that made this object.
};

}  // namespace colonnade
