#include "colonnade/internal/process_owner.h"

#include <pthread.h>

#include "colonnade/error.h"

namespace colonnade {

uint32_t ProcessOwner::forks_so_far_ = 0;

ProcessOwner::ProcessOwner() noexcept : forks_(forks_so_far_) {
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { ++forks_so_far_; });
}

void ProcessOwner::Refuse() {
  throw Error(Code::kInvalidOperation,
              "this database was opened before a fork, and belongs to the parent process. Open it "
              "in the child instead. For several processes to share a directory, run `colonnade "
              "serve` on it and have each open thrift://HOST:PORT");
}

}  // namespace colonnade
