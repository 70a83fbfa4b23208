#pragma once

#include <functional>
#include <string_view>

#include "table/read/cell_source.h"

namespace colonnade {

// Returns a source that has the rows of `backward` in their order, and the cells of each in that of
// a forward scan. A narrow row is gathered and turned round. A wide one is read again by
// `read_forward`, which is given its encoded row, so memory does not grow with a row. A boundary
// that is skipped to must lie within the current row.
CellSourcePtr WithForwardColumns(
    CellSourcePtr backward, std::function<CellSourcePtr(std::string_view row_part)> read_forward);

}  // namespace colonnade
