#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "colonnade/changes.h"
#include "table/local_snapshot.h"

namespace colonnade {

// Implements Table::ReadChanges().
ChangePage ReadChangePage(const std::shared_ptr<Core>& core, const TableState& table,
                          const ChangeOptions& options);

// Implements Table::ChangeToken().
std::string ChangeTokenOf(const Core& core, const TableView& view);

// Erases the records that are older than the stream keeps them, if the table has one.
void SweepChanges(const std::shared_ptr<Core>& core, TableState& table,
                  const std::stop_token& stop);

}  // namespace colonnade
