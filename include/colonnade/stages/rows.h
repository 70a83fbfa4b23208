#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "colonnade/batch_iterator_base.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

template <class Row>
class RowsIterator final : public BatchIteratorBase<Row> {
 public:
  explicit RowsIterator(std::vector<Row> rows) : rows_(std::move(rows)) {}

  const Row& Current() const noexcept override { return current_; }
  bool CanRewind() const noexcept override { return true; }

 private:
  bool DoMoveNext() override {
    if (next_ == rows_.size()) return false;
    current_ = rows_[next_++];
    return true;
  }
  void DoMoveToStart() override { next_ = 0; }
  bool DoAllLoaded() const override { return true; }
  Load DoLoadNextBatch() override { return Load::Succeeded(); }
  void DoClose() noexcept override { rows_ = std::vector<Row>(); }
  void DoKill(const std::exception_ptr& /*cause*/) noexcept override {}

  std::vector<Row> rows_;
  size_t next_ = 0;
  Row current_ = {};
};

// Yields rows that are already in memory. It never needs a load, and can rewind.
template <class Row>
BatchIteratorPtr<Row> FromRows(std::vector<Row> rows) {
  return std::make_unique<RowsIterator<Row>>(std::move(rows));
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
