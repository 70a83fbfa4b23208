#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "colonnade/batch_iterator_base.h"
#include "colonnade/internal/suspendable.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

template <class Row>
class CompositeIterator final : public BatchIteratorBase<Row>, public Suspendable {
 public:
  CompositeIterator(size_t count, std::function<BatchIteratorPtr<Row>(size_t)> make_source)
      : count_(count), make_source_(std::move(make_source)) {
    if (count_ == 0) return;
    OpenNext();
    can_rewind_ = open_.front()->CanRewind();
  }

  const Row& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override { return can_rewind_; }

  // Sources that were loaded ahead must stay loaded.
  void Suspend() override {
    if (open_.size() == 1) TrySuspend(*open_.front());
  }

 private:
  bool DoMoveNext() override {
    for (; !open_.empty(); CloseFirst()) {
      BatchIterator<Row>& first = *open_.front();
      if (first.MoveNext()) {
        current_ = first.Current();
        return true;
      }
      if (!first.AllLoaded()) break;
    }
    return false;
  }

  void DoMoveToStart() override {
    while (!open_.empty()) CloseFirst();
    opened_ = 0;
  }

  bool DoAllLoaded() const override { return opened_ == count_ && Hungry() == nullptr; }

  Load DoLoadNextBatch() override {
    if (BatchIterator<Row>* const source = Hungry()) return source->LoadNextBatch();
    OpenNext();
    return Load::Succeeded();
  }

  void DoClose() noexcept override {
    while (!open_.empty()) CloseFirst();
    make_source_ = nullptr;
  }

  void DoKill(const std::exception_ptr& cause) noexcept override {
    std::unique_lock lock(mutex_);
    const auto open = open_;
    lock.unlock();
    for (const auto& source : open) source->Kill(cause);
  }

  // Returns the open source that a load should go to, if any. Sources between the first and the
  // last were fully loaded when their successors were opened, and have not moved since.
  BatchIterator<Row>* Hungry() const {
    if (open_.empty()) return nullptr;
    if (!open_.front()->AllLoaded()) return open_.front().get();
    return open_.back()->AllLoaded() ? nullptr : open_.back().get();
  }

  void OpenNext() {
    std::shared_ptr<BatchIterator<Row>> source = make_source_(opened_++);
    // A kill that misses the new source has already marked this iterator, so it never loads.
    const std::lock_guard lock(mutex_);
    open_.push_back(std::move(source));
  }

  void CloseFirst() {
    const auto first = open_.front();
    first->Close();
    const std::lock_guard lock(mutex_);
    open_.pop_front();
  }

  const size_t count_;
  std::function<BatchIteratorPtr<Row>(size_t)> make_source_;
  bool can_rewind_ = true;
  size_t opened_ = 0;
  std::mutex mutex_;                                     // Orders a kill with changes of open_.
  std::list<std::shared_ptr<BatchIterator<Row>>> open_;  // Several only after loading ahead.
  Row current_ = {};
};

// Yields the rows of `make_source(0)` to `make_source(count - 1)`, in that order. The first source
// is made here; each later one is made on the consumer's thread when it is needed, and closed when
// it ends. A rewind makes them again, and is possible if the first can rewind.
template <class Row>
BatchIteratorPtr<Row> Concatenate(size_t count,
                                  std::function<BatchIteratorPtr<Row>(size_t)> make_source) {
  return std::make_unique<CompositeIterator<Row>>(count, std::move(make_source));
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
