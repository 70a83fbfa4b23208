#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "colonnade/batch_iterator_base.h"

namespace colonnade::stages {

template <class Row>
class InterleavingIterator final : public BatchIteratorBase<Row> {
 public:
  explicit InterleavingIterator(std::vector<BatchIteratorPtr<Row>> sources)
      : sources_(std::move(sources)) {}

  const Row& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override {
    return std::ranges::all_of(sources_, &BatchIterator<Row>::CanRewind);
  }

 private:
  bool DoMoveNext() override {
    for (; draining_ < sources_.size(); ++draining_) {
      if (sources_[draining_]->MoveNext()) {
        current_ = sources_[draining_]->Current();
        return true;
      }
    }
    return false;
  }

  void DoMoveToStart() override {
    for (const auto& source : sources_) source->MoveToStart();
    draining_ = 0;
  }

  bool DoAllLoaded() const override {
    return std::ranges::all_of(sources_, &BatchIterator<Row>::AllLoaded);
  }

  Load DoLoadNextBatch() override {
    std::vector<Load> round;
    for (const auto& source : sources_) {
      if (!source->AllLoaded()) round.push_back(source->LoadNextBatch());
    }
    draining_ = 0;
    return Load::Run([round = std::move(round)] {
      for (const Load& load : round) load.Wait();
    });
  }

  void DoClose() noexcept override {
    for (const auto& source : sources_) source->Close();
  }

  void DoKill(const std::exception_ptr& cause) noexcept override {
    for (const auto& source : sources_) source->Kill(cause);
  }

  const std::vector<BatchIteratorPtr<Row>> sources_;
  size_t draining_ = 0;
  Row current_ = {};
};

// Yields the rows of all sources, each in its own order. A load loads every unfinished source at
// once, waits for the slowest and fails if one does; the sources are then drained in turn.
template <class Row>
BatchIteratorPtr<Row> Interleave(std::vector<BatchIteratorPtr<Row>> sources) {
  return std::make_unique<InterleavingIterator<Row>>(std::move(sources));
}

}  // namespace colonnade::stages
