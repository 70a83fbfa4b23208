#pragma once

#include <memory>
#include <stop_token>

#include "colonnade/table.h"
#include "table/core.h"

// Changes of a table's layout. They run one at a time. Writers wait only while cells are copied to
// a new space, and reads never do.
namespace colonnade {

// These two are those of Table. If one is stopped while it builds indexes, the change stands, the
// new indexes serve no read yet, and FinishIndexes() completes them.
void AlterTable(const std::shared_ptr<Core>& core, TableState& table, const Schema& schema,
                const std::stop_token& stop);
void RebuildIndexes(const std::shared_ptr<Core>& core, TableState& table, IndexKinds kinds,
                    const std::stop_token& stop);

// As those of Table.
void CreateIndex(const std::shared_ptr<Core>& core, TableState& table, const IndexDefinition& index,
                 const std::stop_token& stop);
void DropIndex(const std::shared_ptr<Core>& core, TableState& table, std::string_view name);

void FinishIndexes(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop);

}  // namespace colonnade
