#pragma once

#include <vector>

#include "bigtable_data.pb.h"
#include "protocols/bigtable/byte_range.h"

namespace colonnade::bigtable {

// Returns the row keys of a range, in which an empty bound is none. Throws kInvalidArgument if
// there can be no such key.
ByteRange RowsOf(const google::bigtable::v2::RowRange& range);

// Returns the row keys of a set, as ranges that ascend and do not overlap. An empty set is all
// rows. Throws kInvalidArgument.
std::vector<ByteRange> RowsOf(const google::bigtable::v2::RowSet& set);

}  // namespace colonnade::bigtable
