#pragma once

#include <memory>

#include "table/query/pipeline.h"

// The three ways to join. Each yields records without keys, whose fields are those of the left row
// and then those of the right.
namespace colonnade {

struct JoinSide {
  size_t fields = 0;
  size_t joined_field = 0;
  bool keeps_unmatched = false;
};

struct JoinSides {
  JoinSide left = {};
  JoinSide right = {};

  const JoinSide& operator[](Side side) const { return side == Side::kLeft ? left : right; }
};

inline Side Other(Side side) { return side == Side::kLeft ? Side::kRight : Side::kLeft; }

// For each of `outer`, which is of the side `outer_side`, looks up the rows of the other table
// whose term has its value. REQUIRES: LookUp() has a path, and the other side keeps no unmatched
// rows.
Records LookupJoin(Records outer, Side outer_side, const JoinSides& sides,
                   std::shared_ptr<const RowRecipe> inner, Term inner_term);

// Sorts both sides together by their joined values.
Records MergeJoin(Records left, Records right, const JoinSides& sides, const Workspace& workspace);

// Reads the right side, which must be able to rewind, again for each of the left.
Records CrossJoin(Records left, Records right);

}  // namespace colonnade
