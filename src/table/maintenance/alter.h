#pragma once

#include <memory>
#include <stop_token>

#include "colonnade/table.h"
#include "table/core.h"

// Changes of a table's layout. They run one at a time. Writers wait only while cells are copied to
// a new space or a unique index is built, and reads never do.
namespace colonnade {

// Implements Table::Alter(). If it is stopped while it builds indexes, the change stands, and the
// new indexes serve no read until FinishIndexes() has completed them.
void AlterTable(const std::shared_ptr<Core>& core, TableState& table, const Schema& schema,
                const std::stop_token& stop);
// Implements Table::RebuildIndexes(). If it is stopped, the indexes serve no read until
// FinishIndexes() has completed them.
void RebuildIndexes(const std::shared_ptr<Core>& core, TableState& table, IndexKinds kinds,
                    const std::stop_token& stop);

// Implements Table::CreateIndex(). If the build fails or is stopped, the index is removed.
void CreateIndex(const std::shared_ptr<Core>& core, TableState& table, const IndexDefinition& index,
                 const std::stop_token& stop);
// Implements Table::DropIndex(). Throws kIndexNotFound.
void DropIndex(const std::shared_ptr<Core>& core, TableState& table, std::string_view name);

// Builds those indexes of the table that are not ready.
void FinishIndexes(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop);

// Gives the table new, empty spaces, so that all of its rows go at once.
void TruncateTable(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop);

// Replaces each outdated index with an empty one, for FinishIndexes() to fill.
void MigrateIndexes(const std::shared_ptr<Core>& core, TableState& table);

// Lets a table of families have packs, as a typed table may from the start. That takes the second
// format.
void AllowPacks(Core& core, TableState& table, const std::stop_token& stop);

}  // namespace colonnade
