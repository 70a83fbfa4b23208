#pragma once

#include <optional>
#include <vector>

#include "table/rows/entry_reader.h"

// Which keys of an index, or of a table, can meet a condition.
namespace colonnade {

// The operands of an AND.
using Conjuncts = std::vector<const Condition*>;

// The most cursors that are merged. A longer list of values is read by one cursor, in
// the order of the values, and the operands of a longer OR are read one after another.
inline constexpr size_t kMaxCursors = 1000;

// Returns the same condition without an AND or OR directly within its like, or of one operand, and
// with a test of the prefix beside each regexp that has one.
Condition Simplified(Condition condition);
Conjuncts ConjunctsOf(const Condition& simplified);
// Returns those of `conjuncts` that are not among `others`, in their order.
Conjuncts Without(Conjuncts conjuncts, Conjuncts others);

struct IndexMatch {
  std::vector<EntryRange> entry_ranges = {};
  // How many leading parts of the index's key their prefixes hold.
  size_t equalities = 0;
  // The conjuncts that chose the ranges of entries. Of a declared index, every entry meets them.
  Conjuncts used = {};
};

// Returns a match for each number of leading columns that are tested for equality, the most first.
// A list of more than `most_values` counts as ranges, and not as an equality.
std::vector<IndexMatch> MatchDeclaredIndex(const IndexLayout& index, const Conjuncts& conjuncts,
                                           size_t most_values);
// Whether every row that meets the conjuncts has an entry.
bool HoldsEveryMatch(const IndexLayout& index, const Conjuncts& conjuncts);

std::optional<IndexMatch> MatchFamilyIndex(const FamilyLayout& family, const FamilyIndex& index,
                                           const Condition& test, const Conjuncts& conjuncts);

// The ranges of entries are of a table's cells.
IndexMatch MatchRows(const Conjuncts& conjuncts);

}  // namespace colonnade
