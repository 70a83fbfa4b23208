#pragma once

#include <exception>
#include <memory>
#include <utility>

#include "colonnade/batch_iterator.h"
#include "exec/fork.h"

namespace colonnade::stages {

template <class Row>
class ProcessBoundIterator final : public BatchIterator<Row> {
 public:
  explicit ProcessBoundIterator(BatchIteratorPtr<Row> source) : source_(std::move(source)) {}
  ~ProcessBoundIterator() override {
    // A thread of the parent may have been filling it, so it is not safe even to free.
    if (owner_.is_inherited()) [[maybe_unused]]
      const auto* const leaked = source_.release();
  }

  const Row& Current() const noexcept override { return source_->Current(); }
  bool CanRewind() const noexcept override { return source_->CanRewind(); }
  bool MoveNext() override { return Checked().MoveNext(); }
  void MoveToStart() override { Checked().MoveToStart(); }
  bool AllLoaded() const override { return Checked().AllLoaded(); }

  Load LoadNextBatch() noexcept override {
    try {
      return Checked().LoadNextBatch();
    } catch (...) {
      return Load::Failed(std::current_exception());
    }
  }

  void Close() noexcept override {
    if (!owner_.is_inherited()) source_->Close();
  }

  void Kill(std::exception_ptr cause) noexcept override {
    if (!owner_.is_inherited()) source_->Kill(std::move(cause));
  }

 private:
  BatchIterator<Row>& Checked() const {
    owner_.Check();
    return *source_;
  }

  const ProcessOwner owner_;
  BatchIteratorPtr<Row> source_;
};

// Keeps a child of fork() away from `source`, whose load may have been left to a thread that the
// child does not have. There every read throws as ProcessOwner::Check(), and closing does nothing.
template <class Row>
BatchIteratorPtr<Row> BindToProcess(BatchIteratorPtr<Row> source) {
  return std::make_unique<ProcessBoundIterator<Row>>(std::move(source));
}

}  // namespace colonnade::stages
