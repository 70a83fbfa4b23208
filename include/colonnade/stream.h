#pragma once

#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

#include "colonnade/batch_iterator.h"
#include "colonnade/internal/process_owner.h"

#pragma GCC visibility push(default)

namespace colonnade {

// The input iterator of a source whose Next() returns a `Row*`, or null at the end.
template <class Source, class Row>
class NextIterator {
 public:
  using value_type = std::remove_const_t<Row>;
  using difference_type = std::ptrdiff_t;

  explicit NextIterator(Source* source) : source_(source), row_(source->Next()) {}
  Row& operator*() const { return *row_; }
  Row* operator->() const { return row_; }
  NextIterator& operator++() {
    row_ = source_->Next();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return row_ == nullptr; }

 private:
  Source* source_;
  Row* row_;
};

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
    std::swap(owner_, other.owner_);
    return *this;
  }
  ~Stream() {
    if (owner_.is_inherited()) std::ignore = source_.release();
    if (source_) source_->Close();
  }

  // Returns the next row, valid until the next call, or null at the end.
  const Row* Next() {
    owner_.Check();
    return WaitForNext(*source_) ? &source_->Current() : nullptr;
  }

  // Another thread may call source().Kill() for as long as the stream lives.
  BatchIterator<Row>& source() const { return *source_; }
  // Gives up the iterator, to put it in a pipeline.
  BatchIteratorPtr<Row> Release() && { return std::move(source_); }

  using iterator = NextIterator<Stream, const Row>;

  // Steps to the next row, so a second loop carries on after the row at which the first stopped.
  iterator begin() { return iterator(this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  BatchIteratorPtr<Row> source_;
  ProcessOwner owner_;
};

}  // namespace colonnade

#pragma GCC visibility pop
