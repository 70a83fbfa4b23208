#include "colonnade/internal/iterator_state.h"

#include <utility>

#include "colonnade/error.h"

namespace colonnade::internal {

void IteratorState::StartLoading(Load load) {
  load_ = std::move(load);
  flags_ |= kLoading;
}

void IteratorState::Fail(std::exception_ptr failure) {
  failure_ = std::move(failure);
  flags_ |= kFailed;
}

bool IteratorState::Kill(std::exception_ptr cause) {
  const std::lock_guard lock(kill_mutex_);
  if (kill_cause_) return false;
  kill_cause_ = cause ? std::move(cause)
                      : std::make_exception_ptr(Error(Code::kCancelled, "the query was killed"));
  flags_ |= kKilled;
  return true;
}

std::exception_ptr IteratorState::kill_cause() const {
  return (flags_ & kKilled) != 0 ? kill_cause_ : nullptr;
}

std::exception_ptr IteratorState::outcome() const {
  if (auto cause = kill_cause()) return cause;
  return failure_ ? failure_ : load_.failure();
}

void IteratorState::CheckFlags() {
  const uint8_t flags = flags_;
  if ((flags & kKilled) != 0) std::rethrow_exception(kill_cause_);
  if ((flags & kClosed) != 0) std::rethrow_exception(Misuse("the iterator is closed"));
  if (!load_.done()) std::rethrow_exception(Misuse("the iterator is loading"));
  if (const auto failure = outcome()) std::rethrow_exception(failure);
  flags_ &= static_cast<uint8_t>(~kLoading);
}

std::exception_ptr Misuse(const char* detail) {
  return std::make_exception_ptr(Error(Code::kBadIteratorState, detail));
}

}  // namespace colonnade::internal
