#pragma once

#include "protocols/hypertable/cell_encodings.h"

namespace colonnade::thrift {

// Returns the cells of any of the methods that set them, which take `cell` or `cells`, and some a
// `flush` flag as well.
template <class Arguments>
DecodedCells CellsToSet(const Arguments& in) {
  if constexpr (requires { in.cell; }) {
    return Decode(in.cell);
  } else {
    DecodedCells decoded = Decode(in.cells);
    if constexpr (requires { in.flush; }) decoded.asks_for_flush |= in.flush;
    return decoded;
  }
}

}  // namespace colonnade::thrift
