#pragma once

#include <optional>
#include <stop_token>

#include "colonnade/row_page.h"
#include "table/local_snapshot.h"

namespace colonnade {

// Implements Table::ReadPage(): returns the cells of the slice that follow `after`, up to `size`.
RowPage ReadRowPage(TableViewPtr view, const RowSlice& slice,
                    const std::optional<CellPosition>& after, PageSize size,
                    const std::stop_token& stop);

}  // namespace colonnade
