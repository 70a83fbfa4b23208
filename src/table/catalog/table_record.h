#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "colonnade/schema.h"
#include "engine/space.h"
#include "index/declared_index.h"
#include "index/family_index.h"

namespace colonnade {

// All that the catalog stores about a table, apart from its name.
struct TableRecord {
  uint32_t id = 0;
  Schema schema = {};
  std::map<std::string, Space> groups = {};  // By name.
  Space tombstones = {};
  std::vector<FamilyIndex> family_indexes = {};
  std::vector<DeclaredIndex> declared_indexes = {};
  // The records of its change stream, if it has one. Each time that is turned on it is a new space.
  std::optional<Space> changes = {};

  // Returns every space of the table: those of its tombstones, its groups, its indexes and its
  // change stream.
  std::vector<Space> Spaces() const;
  bool IndexesAreReady() const;
  bool HasOutdatedIndex() const;
  // Whether its groups may have packs. Either all may, or none.
  bool has_packs() const { return !groups.empty() && groups.begin()->second.has_packs; }
  // Whether the first release would misread the table, or write to it what it must not hold.
  bool NeedsSecondFormat() const;
};

// What a path names.
struct NameRecord {
  uint32_t id = 0;
  bool is_namespace = false;
};

// What the catalog stores about the database as a whole.
struct DatabaseRecord {
  uint32_t next_id = 0;  // For a namespace or a table.
  uint32_t next_space_id = kFirstFreeSpaceId;
  bool read_only = false;
  uint64_t revision = 0;  // Grows with each change of the catalog.
  // The tables that no peer may write until their record has been replaced.
  std::set<uint32_t> frozen_tables = {};
  // The tables that may have pending erases. It tells peers what TableState tells threads.
  std::set<uint32_t> erasing_tables = {};
};

// Returns a record as it is stored: a CBOR map. `Record` is TableRecord, NameRecord, DatabaseRecord
// or Space.
template <class Record>
std::string EncodeRecord(const Record& record);
// Reads what EncodeRecord() has returned. Throws kCorruption.
template <class Record>
Record DecodeRecord(std::string_view bytes);

}  // namespace colonnade
