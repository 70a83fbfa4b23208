#pragma once

#include <optional>
#include <stop_token>

#include "colonnade/row_page.h"
#include "table/local_snapshot.h"

namespace colonnade {

// As Table::ReadPage().
RowPage ReadRowPage(TableViewPtr view, const RowSlice& slice,
                    const std::optional<CellPosition>& after, PageSize size,
                    const std::stop_token& stop);

}  // namespace colonnade
