#pragma once

#include <memory>

#include "api/row_store.h"
#include "table/local_snapshot.h"

// The work of RowStore::Fetch() and RowStore::FetchAll().
namespace colonnade {

std::unique_ptr<CellFetcher> NewCellFetcher(TableViewPtr view, const CellChoice& choice,
                                            const ReadContext& context);

Stream<CellView> ScanChosenCells(TableViewPtr view, const CellChoice& choice,
                                 const ReadContext& context);

}  // namespace colonnade
