#pragma once

#include <memory>

#include "colonnade/table.h"
#include "table/read/scan_plan.h"

namespace colonnade {

// Returns the pipeline of a scan, which can rewind and be suspended. It has only the stages that
// the plan needs.
BatchIteratorPtr<CellView> StartScan(std::shared_ptr<const ScanPlan> plan, bool keys_only,
                                     const std::stop_token& stop);

}  // namespace colonnade
