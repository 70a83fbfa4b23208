#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "colonnade/batch_iterator_base.h"
#include "colonnade/internal/suspendable.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

// The base of a stage with one source: it passes on every call, kill and close included. The
// subclass supplies Current().
template <class SourceRow, class Row>
class Adapter : public BatchIteratorBase<Row>, public Suspendable {
 public:
  explicit Adapter(BatchIteratorPtr<SourceRow> source)
      : source_(std::move(source)), source_row_(source_->Current()) {}

  bool CanRewind() const noexcept override { return source_->CanRewind(); }
  // A stage that looks at a row after its next move has begun must override this to do nothing.
  void Suspend() override { TrySuspend(*source_); }

 protected:
  bool DoMoveNext() override { return source_->MoveNext(); }
  void DoMoveToStart() override { source_->MoveToStart(); }
  bool DoAllLoaded() const override { return source_->AllLoaded(); }
  Load DoLoadNextBatch() override { return source_->LoadNextBatch(); }
  void DoClose() noexcept override { source_->Close(); }
  void DoKill(const std::exception_ptr& cause) noexcept override { source_->Kill(cause); }

  BatchIterator<SourceRow>& source() { return *source_; }
  const SourceRow& source_row() const { return source_row_; }

 private:
  const BatchIteratorPtr<SourceRow> source_;
  const SourceRow& source_row_;
};

// The base of a stage that yields its source's own rows, without a copy.
template <class Row>
class Forwarding : public Adapter<Row, Row> {
 public:
  using Adapter<Row, Row>::Adapter;

  const Row& Current() const noexcept final { return this->source_row(); }
};

// A stage's function, which may keep state from row to row. A rewind restarts it from a copy of
// the original; one that cannot be copied is called as const, so it has no state to lose.
template <class Function>
class Restartable {
  static constexpr bool kCopyable = std::is_copy_constructible_v<Function>;

 public:
  Restartable(Function function, bool will_restart) : function_(std::move(function)) {
    if constexpr (kCopyable) {
      if (will_restart) original_.emplace(*function_);
    }
  }

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) {
    std::conditional_t<kCopyable, Function, const Function>& function = *function_;
    return function(std::forward<Arguments>(arguments)...);
  }

  void Restart() {
    if constexpr (kCopyable) function_.emplace(*original_);
  }

 private:
  std::optional<Function> function_;
  std::optional<Function> original_;
};

}  // namespace colonnade::stages

#pragma GCC visibility pop
