#pragma once

#include <exception>
#include <memory>

#include "colonnade/load.h"

#pragma GCC visibility push(default)

namespace colonnade {

// Rows that arrive in batches. Moving is synchronous and covers loaded rows only; all waiting
// happens in a load. A consumer does this, or lets a Stream do it:
//
//   for (;;) {
//     while (rows.MoveNext()) Use(rows.Current());
//     if (rows.AllLoaded()) break;
//     rows.LoadNextBatch().Wait();  // Or carry on in OnDone().
//   }
//   rows.Close();
//
// An iterator starts before its first row, with or without loaded rows. In these states it does
// not move, and says why:
//
//   State     MoveNext(), MoveToStart()   AllLoaded()         LoadNextBatch() fails with
//   killed    the kill's cause            the cause           the cause
//   closed    kBadIteratorState           kBadIteratorState   kBadIteratorState
//   failed    the failure again           the failure         the failure
//   loading   kBadIteratorState           false               kBadIteratorState
//
// The first line that applies wins. One thread at a time, though not always the same one; only
// Kill() may run beside other calls. To write an iterator, start from batch_source.h or
// batch_iterator_base.h, which keep this contract for you.
template <class Row>
class BatchIterator {
 public:
  BatchIterator() = default;
  BatchIterator(const BatchIterator&) = delete;
  BatchIterator& operator=(const BatchIterator&) = delete;
  virtual ~BatchIterator() = default;

  // Always the same object, in every state, so it may be fetched once. Its contents are valid
  // from a true MoveNext() to the next move, load or Close().
  virtual const Row& Current() const noexcept = 0;

  // Steps to the next loaded row. False means that there is none, however often it is asked, and
  // is the end only if AllLoaded() then holds.
  virtual bool MoveNext() = 0;

  // Fixed when the iterator is made, so that a plan can be refused before it runs.
  virtual bool CanRewind() const noexcept = 0;
  // Goes back before the first row, from any position. The same rows follow, though they may have
  // to be loaded again, and no side effect repeats. kBadIteratorState unless CanRewind().
  virtual void MoveToStart() = 0;

  // Whether there is nothing to load. Loaded rows may still be unread.
  virtual bool AllLoaded() const = 0;

  // Starts to load more rows, and keeps the unread ones. The batch may be empty without being the
  // last. Fails with kBadIteratorState if AllLoaded().
  virtual Load LoadNextBatch() noexcept = 0;

  // Stops a load that is under way, and frees what the iterator and its sources hold. Legal in
  // every state; only the first call acts.
  virtual void Close() noexcept = 0;

  // Ends waiting and long work soon, here and in the sources, so that a pending load completes.
  // The first cause wins; a null one stands for kCancelled. The consumer still calls Close().
  virtual void Kill(std::exception_ptr cause) noexcept = 0;
};

template <class Row>
using BatchIteratorPtr = std::unique_ptr<BatchIterator<Row>>;

// Steps to the next row, waiting for as many loads as that takes. False is the end.
template <class Row>
bool WaitForNext(BatchIterator<Row>& rows) {
  while (!rows.MoveNext()) {
    if (rows.AllLoaded()) return false;
    rows.LoadNextBatch().Wait();
  }
  return true;
}

}  // namespace colonnade

#pragma GCC visibility pop
