#pragma once

#include <exception>
#include <memory>

#include "colonnade/load.h"

namespace colonnade {

// Rows that arrive in batches. Moving is synchronous and covers loaded rows only; all waiting
// happens in a load. One thread at a time, apart from Kill().
template <class Row>
class BatchIterator {
 public:
  virtual ~BatchIterator() = default;

  // Always the same object. Its contents are valid from a true MoveNext() to the next move.
  virtual const Row& Current() const noexcept = 0;
  virtual bool MoveNext() = 0;
  virtual bool CanRewind() const noexcept = 0;
  virtual void MoveToStart() = 0;
  virtual bool AllLoaded() const = 0;
  virtual Load LoadNextBatch() noexcept = 0;
  virtual void Close() noexcept = 0;
  virtual void Kill(std::exception_ptr cause) noexcept = 0;
};

template <class Row>
using BatchIteratorPtr = std::unique_ptr<BatchIterator<Row>>;

}  // namespace colonnade
