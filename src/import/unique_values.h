#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "import/source.h"
#include "model/table_shape.h"

namespace colonnade::import {

// Two hashes stand for a key, which takes less memory, and is as good as certain.
using KeyHash = std::pair<size_t, size_t>;

// Finds the records that a unique index would refuse, before any is written.
class UniqueValues {
 public:
  // The database and the shape must outlive this object.
  UniqueValues(Database& database, Table& table, const TableShape& shape);

  // Throws kBadLoadFile if the row has the values of an earlier one, or of a stored row, with
  // another key. A key that is yet to be generated is NULL.
  void Check(std::span<const Datum> row, int64_t line);

 private:
  struct Index {
    std::string name;
    std::vector<size_t> columns = {};
    std::string query = {};  // For the key of the row that has given values.
    // For the hash of each value so far, the hash of its row's key, or else its line.
    absl::flat_hash_map<KeyHash, KeyHash> holders = {};
  };

  // Whether a stored row has the row's values, and another key than `key`.
  bool IsHeldByAnother(const Index& index, std::span<const Datum> row, const std::string& key);

  Database& database_;
  const TableShape& shape_;
  const std::string path_;
  const bool is_empty_;
  std::vector<Index> indexes_;
};

}  // namespace colonnade::import
