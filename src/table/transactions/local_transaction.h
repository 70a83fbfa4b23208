#pragma once

#include <memory>

#include "colonnade/database.h"
#include "table/core.h"

namespace colonnade {

// Implements Database::Begin() for `database`, whose core that is.
std::shared_ptr<Transaction> BeginLocalTransaction(std::shared_ptr<Core> core,
                                                   std::shared_ptr<Database> database);

}  // namespace colonnade
