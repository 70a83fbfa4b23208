#pragma once

#include <memory>
#include <stop_token>

#include "Colonnade_types.h"
#include "colonnade/query.h"
#include "remote/connections.h"

namespace colonnade::thrift {

// Yields the cells of a read that the server has started, beginning with the page that came with
// its start. `summary`, if there is one, is filled in from the last page of a row query.
BatchIteratorPtr<CellView> ReadPages(std::shared_ptr<Connections> server, rpc::ScanPage first,
                                     bool can_rewind, const std::stop_token& stop,
                                     std::shared_ptr<QuerySummary> summary = {});

}  // namespace colonnade::thrift
