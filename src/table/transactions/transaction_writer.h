#pragma once

#include <memory>

#include "colonnade/writer.h"
#include "table/transactions/open_transaction.h"

namespace colonnade {

// Returns a writer that passes its cells on to the transaction at once, so that a commit cannot
// miss any.
std::unique_ptr<Writer> NewTransactionWriter(std::shared_ptr<OpenTransaction> transaction,
                                             std::shared_ptr<TableState> table,
                                             const WriterOptions& options);

}  // namespace colonnade
