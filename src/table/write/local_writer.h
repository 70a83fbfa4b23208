#pragma once

#include <memory>

#include "colonnade/writer.h"
#include "table/core.h"

namespace colonnade {

// Returns a writer that fills one buffer while the thread pool commits the one before.
std::unique_ptr<Writer> NewLocalWriter(std::shared_ptr<Core> core,
                                       std::shared_ptr<TableState> table,
                                       const WriterOptions& options);

}  // namespace colonnade
