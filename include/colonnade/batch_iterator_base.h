#pragma once

#include <exception>
#include <utility>

#include "colonnade/batch_iterator.h"
#include "colonnade/internal/iterator_state.h"

#pragma GCC visibility push(default)

namespace colonnade {

// Keeps the states of BatchIterator's contract, so that a subclass supplies only its own work,
// with Current() and CanRewind(). Apart from DoClose() and DoKill(), a hook is called only while
// the iterator is open, alive and not loading, and what it throws becomes the lasting failure.
// A subclass whose loads touch its members calls Close() in its destructor.
template <class Row>
class BatchIteratorBase : public BatchIterator<Row> {
 public:
  bool MoveNext() final {
    state_.Check();
    return KeepingFailure([this] { return DoMoveNext(); });
  }

  void MoveToStart() final {
    state_.Check();
    if (!this->CanRewind()) std::rethrow_exception(internal::Misuse("the iterator cannot rewind"));
    KeepingFailure([this] { DoMoveToStart(); });
  }

  bool AllLoaded() const final {
    if (state_.loading()) return false;
    state_.Check();
    return KeepingFailure([this] { return DoAllLoaded(); });
  }

  Load LoadNextBatch() noexcept final {
    try {
      state_.Check();
      if (AllLoaded()) return Load::Failed(internal::Misuse("every batch is already loaded"));
      Load load = KeepingFailure([this] { return DoLoadNextBatch(); });
      state_.StartLoading(load);
      return load;
    } catch (...) {
      return Load::Failed(std::current_exception());
    }
  }

  void Close() noexcept final {
    if (state_.Close()) DoClose();
  }

  void Kill(std::exception_ptr cause) noexcept final {
    if (state_.Kill(std::move(cause))) DoKill(state_.kill_cause());
  }

 protected:
  virtual bool DoMoveNext() = 0;
  virtual void DoMoveToStart() = 0;
  virtual bool DoAllLoaded() const = 0;
  virtual Load DoLoadNextBatch() = 0;
  // Called at most once, perhaps during a load, which it must bring to an end.
  virtual void DoClose() noexcept = 0;
  // Called at most once, on any thread: perhaps beside another hook, or after DoClose().
  virtual void DoKill(const std::exception_ptr& cause) noexcept = 0;

  // Throws the kill's cause, if there is one. Thread-safe.
  void ThrowIfKilled() const {
    if (const auto cause = state_.kill_cause()) std::rethrow_exception(cause);
  }
  // The kill's cause, else the failure, else null.
  std::exception_ptr outcome() const { return state_.outcome(); }

 private:
  template <class Hook>
  auto KeepingFailure(Hook hook) const {
    try {
      return hook();
    } catch (...) {
      state_.Fail(std::current_exception());
      throw;
    }
  }

  mutable internal::IteratorState state_;
};

}  // namespace colonnade

#pragma GCC visibility pop
