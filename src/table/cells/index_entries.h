#pragma once

#include <string_view>

#include "engine/engine.h"
#include "table/cells/cell_codec.h"

// The entries that a stored version has in its family's value and qualifier indexes. Whoever
// stores or erases the version does the same to them, in the same transaction.
namespace colonnade {

// Returns the key of a version's entry in one index. `key` is the key of the version.
std::string IndexEntryKey(const FamilyIndex& index, std::string_view key,
                          const StoredVersion& version);

// Stores a version's entry in each index of its family.
void PutIndexEntries(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                     const StoredVersion& version);
// Erases a version's entry from each index of its family.
void EraseIndexEntries(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                       const StoredVersion& version);

// Erases a version together with its entries.
void EraseVersion(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                  const StoredVersion& version);

}  // namespace colonnade
