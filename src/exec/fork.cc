#include "exec/fork.h"

#include <pthread.h>

#include "colonnade/error.h"

namespace colonnade {
namespace {

// It changes only in a new child, which has one thread, so it needs no lock.
uint32_t forks_so_far = 0;

}  // namespace

ProcessOwner::ProcessOwner() : forks_(forks_so_far) {
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
}

bool ProcessOwner::is_inherited() const { return forks_ != forks_so_far; }

void ProcessOwner::Check() const {
  if (!is_inherited()) return;
  throw Error(Code::kInvalidOperation,
              "this database was opened before a fork, and belongs to the parent process. Open it "
              "in the child instead. For several processes to share a directory, run `colonnade "
              "serve` on it and have each open thrift://HOST:PORT");
}

}  // namespace colonnade
