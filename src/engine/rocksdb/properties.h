#pragma once

#include <rocksdb/db.h>

#include <cassert>
#include <cstdint>
#include <string>

namespace colonnade::rocks {

// Returns a numeric property of a column family. REQUIRES: `name` is one of DB::Properties.
inline uint64_t IntProperty(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family,
                            const std::string& name) {
  uint64_t value = 0;
  [[maybe_unused]] const bool is_known = db.GetIntProperty(family, name, &value);
  assert(is_known);
  return value;
}

// Returns a numeric property of the whole database. REQUIRES: `name` is one of DB::Properties.
inline uint64_t IntProperty(rocksdb::DB& db, const std::string& name) {
  return IntProperty(db, db.DefaultColumnFamily(), name);
}

// Returns the number of table files in level 0 of a column family.
inline int CountLevel0Files(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family) {
  std::string files = "0";
  db.GetProperty(family, rocksdb::DB::Properties::kNumFilesAtLevelPrefix + "0", &files);
  return std::stoi(files);
}

}  // namespace colonnade::rocks
