#pragma once

#include <cstddef>
#include <iterator>
#include <utility>

#include "colonnade/batch_iterator.h"

namespace colonnade {

// Owns a batch iterator and reads it as an input range, waiting for each load. It closes the
// iterator when it is destroyed. A failure is thrown, and never looks like the end.
//
//   for (const CellView& cell : table->Scan()) Use(cell);
template <class Row>
class Stream {
 public:
  explicit Stream(BatchIteratorPtr<Row> source) : source_(std::move(source)) {}
  Stream(Stream&&) noexcept = default;
  Stream& operator=(Stream&& other) noexcept {
    std::swap(source_, other.source_);
    return *this;
  }
  ~Stream() {
    if (source_) source_->Close();
  }

  // Returns the next row, valid until the next call, or null at the end.
  const Row* Next() { return WaitForNext(*source_) ? &source_->Current() : nullptr; }

  // Another thread may call source().Kill() for as long as the stream lives.
  BatchIterator<Row>& source() const { return *source_; }
  // Gives up the iterator, to put it in a pipeline.
  BatchIteratorPtr<Row> Release() && { return std::move(source_); }

  class iterator {
   public:
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    explicit iterator(Stream* stream) : stream_(stream), row_(stream->Next()) {}
    const Row& operator*() const { return *row_; }
    const Row* operator->() const { return row_; }
    iterator& operator++() {
      row_ = stream_->Next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return row_ == nullptr; }

   private:
    Stream* stream_;
    const Row* row_;
  };

  // Steps to the next row, so a second loop carries on after the row at which the first stopped.
  iterator begin() { return iterator(this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  BatchIteratorPtr<Row> source_;
};

}  // namespace colonnade
