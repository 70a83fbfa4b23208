#pragma once

#include <optional>
#include <vector>

#include "table/query/entry_reader.h"

// Which keys of an index, or of a table, can meet a condition.
namespace colonnade {

// The operands of an AND.
using Conjuncts = std::vector<const Condition*>;

// Returns the same condition without an AND or OR directly within its like, or of one operand, and
// with a test of the prefix beside each regexp that has one.
Condition Simplified(Condition condition);
Conjuncts ConjunctsOf(const Condition& simplified);

struct IndexMatch {
  std::vector<Stretch> stretches = {};
  // How many leading parts of the index's key their prefixes hold.
  size_t equalities = 0;
  // The conjuncts that chose the stretches. Of a declared index, every entry meets them.
  Conjuncts used = {};
};

// Returns a match for each number of leading columns that are tested for equality, the most first.
std::vector<IndexMatch> MatchDeclaredIndex(const IndexLayout& index, const Conjuncts& conjuncts);
// Whether every row that meets the conjuncts has an entry.
bool HoldsEveryMatch(const IndexLayout& index, const Conjuncts& conjuncts);

std::optional<IndexMatch> MatchTermIndex(const FamilyLayout& family, const TermIndex& index,
                                         const Condition& test, const Conjuncts& conjuncts);

// The stretches are of a table's cells.
IndexMatch MatchRows(const Conjuncts& conjuncts);

}  // namespace colonnade
