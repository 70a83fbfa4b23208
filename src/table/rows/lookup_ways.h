#pragma once

#include <cstddef>
#include <vector>

#include "api/row_store.h"
#include "table/catalog/layout.h"

// A table's keys and an index's are both some columns, encoded one after another. If a read's tests
// are equalities of the first few of those, and perhaps bounds of the next, and its order is that
// of the rest, then its rows are those of one range of keys, whatever the values are.
namespace colonnade {

// How one key, of the table or of an index, serves a read.
struct LookupWay {
  // A column of the key.
  struct Part {
    size_t position = 0;
    bool descending = false;
    const SortKey* indexed = nullptr;  // Null if it is encoded as a part of the row key.
  };

  const IndexLayout* index = nullptr;  // Null for the table's own key.
  std::vector<Part> parts = {};
  std::vector<size_t> equalities = {};  // The test of each of the first parts.
  std::vector<size_t> bounds = {};      // The tests of the part after those.
  bool reverse = false;
};

// Returns the one way that serves the whole read, if there is one. Failing that, it returns several
// indexes that have an equality for each of their columns, and so list rows by ascending key: the
// read's rows are those that all of them list. Failing that too, it returns none.
std::vector<LookupWay> FindLookupWays(const LookupRead& read, const Layout& layout);

}  // namespace colonnade
