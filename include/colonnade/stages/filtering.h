#pragma once

#include <utility>

#include "colonnade/stages/forwarding.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

template <class Row, class Predicate>
class FilteringIterator final : public Forwarding<Row> {
 public:
  FilteringIterator(BatchIteratorPtr<Row> source, Predicate keep)
      : Forwarding<Row>(std::move(source)), keep_(std::move(keep), this->CanRewind()) {}

 private:
  bool DoMoveNext() override {
    // The source notices a kill at each move, however long the run of rejects.
    while (this->source().MoveNext()) {
      if (keep_(this->source_row())) return true;
    }
    return false;
  }

  void DoMoveToStart() override {
    this->source().MoveToStart();
    keep_.Restart();
  }

  Restartable<Predicate> keep_;
};

// Yields the rows for which `keep(row)` holds. It sees each row once, in order, and may keep state
// in itself, which a rewind resets.
template <class Row, class Predicate>
BatchIteratorPtr<Row> Filter(BatchIteratorPtr<Row> source, Predicate keep) {
  return std::make_unique<FilteringIterator<Row, Predicate>>(std::move(source), std::move(keep));
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
