#pragma once

#include "colonnade/batch_iterator.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

// The second base of an iterator that can give its buffers back while nobody reads it.
class Suspendable {
 public:
  virtual ~Suspendable() = default;

  // Drops the loaded rows that can be loaded again. The same rows follow, but Current() is no
  // longer valid, and AllLoaded() may no longer hold. It does nothing while a load is under way,
  // and so never waits for one. Only the consumer may call it.
  virtual void Suspend() = 0;
};

// Suspends an iterator, if it is of a kind that can be.
template <class Row>
void TrySuspend(BatchIterator<Row>& rows) {
  if (auto* const suspendable = dynamic_cast<Suspendable*>(&rows)) suspendable->Suspend();
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
