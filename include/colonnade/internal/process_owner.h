#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace colonnade {

// Remembers which process made an object. A child of fork() has a copy of the object, but none of
// the threads that work for it, and it shares the parent's files and sockets. So the copy must
// refuse every call, and its destructor must neither wait, lock, write nor shut anything down.
// Thread-safe.
class ProcessOwner {
 public:
  ProcessOwner() noexcept;

  // Whether the caller runs in a descendant of the process that made this object.
  bool is_inherited() const noexcept { return forks_ != forks_so_far_; }
  // Throws kInvalidOperation, saying what to do instead, if it is inherited.
  void Check() const {
    if (is_inherited()) Refuse();
  }

 private:
  [[noreturn]] static void Refuse();

  // The forks between the first process and this one. It changes only in a new child, which has one
  // thread, so it needs no lock.
  static uint32_t forks_so_far_;
  uint32_t forks_;
};

// The deleter of a smart pointer to something that only the process which made it may destroy.
struct DeleteUnlessInherited {
  template <class Object>
  void operator()(Object* object) const {
    if (!owner.is_inherited()) delete object;
  }

  ProcessOwner owner = {};
};

}  // namespace colonnade

#pragma GCC visibility pop
