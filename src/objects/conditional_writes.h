#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "objects/result.h"

// The changes of an object that depend on what is stored. Each reads the row, and then commits with
// CheckAndMutate() on the cells that decided, so it starts again if another client got in between.
namespace colonnade::objects {

// The put of an object that is believed to be stored already.
struct Update {
  std::vector<Cell> changes = {};
  // The inserts that store the whole object. There are none if only a part of it is known.
  std::vector<Cell> whole = {};
};

// Writes the changes if the object exists, and otherwise all of it. Returns false, and writes
// nothing, if it does not exist and only a part of it is known.
bool ApplyUpdate(Table& table, const std::string& row, const Update& update);

// Applies an erasure to the object if, at that moment, it passes the filter within the query's
// range of time. Returns whether it did.
bool EraseIfMatching(const Source& source, const Query& query, const BoundFilter& filter,
                     const std::string& row, const CellBatch& erasure);

// Calls `write` with each number below `count`, on several threads, so that the commits share their
// waits for the disk. After a failure it starts no more calls, and throws when all have ended.
void WriteConcurrently(size_t count, const std::function<void(size_t)>& write);

}  // namespace colonnade::objects
