#pragma once

#include <absl/functional/function_ref.h>

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"

namespace colonnade {

// Returns the cells of a range that are live and pass the filter, from every group that it names.
// The view and the filter must outlive the source.
CellSourcePtr ReadGroups(const TableView& view, const CellFilter& filter, const KeyRange& range,
                         CursorOptions options);

// Calls `visit` with each row that has a live cell, as a part.
void ForEachRow(const TableView& view, const std::stop_token& stop,
                absl::FunctionRef<void(const std::string& row_part)> visit);

}  // namespace colonnade
