#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/scan_spec.h"
#include "colonnade/schema.h"
#include "model/types.h"

namespace colonnade {

// The columns of a table as SQL sees them, and the two forms of its row keys: encoded, in the order
// of the primary key, and as the canonical text that the cell API shows. Thread-safe.
class TableShape {
 public:
  // The name of the first column of a table of families, which is its row key and has the id 0.
  static constexpr std::string_view kRowName = "ROW";

  // REQUIRES: the schema is as the database has defined it.
  explicit TableShape(const Schema& schema);

  bool is_typed() const { return columns_.front().id != 0; }

  // The families that have not been dropped, in the schema's order. A *row* below has a value for
  // each.
  const std::vector<Family>& columns() const { return columns_; }
  // The positions of the primary key's columns, in its order.
  const std::vector<size_t>& key() const { return key_; }
  int64_t generation() const { return generation_; }
  // Returns the position of the family with exactly that name.
  std::optional<size_t> Find(std::string_view name) const;
  // Returns what the cells of a column stand for, in the family at that position.
  CellType TypeOf(size_t position, const Pattern& qualifier = Pattern::Exact("")) const;

  bool has_generated_key() const { return columns_[key_.front()].name == kGeneratedKey; }
  // Whether the key is one string, which is then its own encoding and its own text.
  bool is_keyed_by_string() const {
    return key_.size() == 1 && IsString(columns_[key_.front()].type.kind);
  }

  // Returns the encoded key of a row. Throws kConstraintViolation for a NULL in it, or kBadKey if
  // it is empty or too long.
  std::string EncodeKey(std::span<const Datum> row) const;
  // Sets the key's columns in a row. Their bytes are in `key` or in `arena`.
  void DecodeKey(std::string_view key, std::span<Datum> row, Arena& arena) const;

  // Returns the text of an encoded key: that of each column, with "|" between them. If there are
  // several, "|" and "\" within one follow a "\".
  std::string TextOfKey(std::string_view key) const;
  // Returns the encoded key for a text, or throws kBadKey.
  std::string KeyOfText(std::string_view text) const;

 private:
  std::vector<Family> columns_;
  std::vector<size_t> key_;
  int64_t generation_;
};

}  // namespace colonnade
