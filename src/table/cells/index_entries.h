#pragma once

#include <string_view>

#include "engine/engine.h"
#include "table/cells/cell_codec.h"

// The entries that a stored version has in its family's value and qualifier indexes. Whoever
// stores or erases the version does the same to them, in the same transaction.
namespace colonnade {

// Returns the version's entry in one index. `key` is the version's.
std::string IndexEntryKey(const TermIndex& index, std::string_view key,
                          const StoredVersion& version);

void PutIndexEntries(Transaction& txn, const FamilyLayout& family, std::string_view key,
                     const StoredVersion& version);
void EraseIndexEntries(Transaction& txn, const FamilyLayout& family, std::string_view key,
                       const StoredVersion& version);

// Erases a version together with its entries.
void EraseVersion(Transaction& txn, const FamilyLayout& family, std::string_view key,
                  const StoredVersion& version);

}  // namespace colonnade
