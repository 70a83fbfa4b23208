#pragma once

#include <memory>

#include "colonnade/writer.h"
#include "table/core.h"

namespace colonnade {

// The writer fills one buffer while the pool commits the one before.
std::unique_ptr<Writer> NewLocalWriter(std::shared_ptr<Core> core,
                                       std::shared_ptr<TableState> table,
                                       const WriterOptions& options);

}  // namespace colonnade
