#pragma once

#include <initializer_list>
#include <span>

#include "colonnade/cell.h"

#pragma GCC visibility push(default)

namespace colonnade {

struct WriterOptions {
  // Skips cells of unknown families instead of refusing them.
  bool ignore_unknown_families = false;
  // Whether the flushes that the writer makes on its own wait for the disk. Flush() always does.
  bool sync_automatic_flushes = true;
};

// Buffers mutations of one table and commits them in large batches, in the order given. It
// flushes on its own when its share of the memory budget is full, but never between the cells of
// one call, so those of one row in one call become visible together. It follows changes of the
// schema. Not thread-safe.
class Writer {
 public:
  // Flushes. An error can only be logged here, so call Flush() first to learn of it.
  virtual ~Writer() = default;

  // Copies the cells. A bad one throws kBadKey: those before it stay buffered, it and the rest
  // are dropped, and the writer stays usable. Also throws if an earlier flush has failed, in which
  // case that flush's cells are still buffered and these are not.
  virtual void Write(std::span<const CellView> cells) = 0;
  void Write(std::initializer_list<CellView> cells) { Write({cells.begin(), cells.size()}); }

  // On return all that was written is durable and visible. After an error, what was not
  // committed stays buffered for another try. Only kCommitUnknown is final: it is thrown again
  // until Discard(), so that nothing applies twice.
  virtual void Flush() = 0;

  // Drops what is buffered. A flush that is under way still completes.
  virtual void Discard() = 0;
};

}  // namespace colonnade

#pragma GCC visibility pop
