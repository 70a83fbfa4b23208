#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "colonnade/cell.h"
#include "colonnade/internal/arena.h"
#include "model/table_shape.h"

namespace colonnade {

// Returns what the cell of a column holds for a value. REQUIRES: the value is not NULL.
std::string StoredTextOf(DataType type, const Datum& value);
// Returns the value of a cell's text, which a string views. Throws kCorruption.
Datum ValueOfStored(const Family& column, std::string_view stored);
// Returns what the cell of a column holds for any spelling of a value, or nullopt for one of NULL.
// Throws kBadValue, naming the row, the column and its type.
std::optional<std::string> StoredTextOf(const Family& column, std::string_view text,
                                        std::string_view row);

// Turns mutations as the cell API takes them into those that a typed table stores. Keys are encoded
// and values made canonical. Whatever writes to a row also writes the cells of its key, last and no
// older, so a row has those for as long as it has any cell.
class TypedMutations {
 public:
  // The shape must outlive this object.
  explicit TypedMutations(const TableShape& shape) : shape_(shape) {}

  // Adds a mutation, whose bytes must outlive this object. If it throws, kBadKey or kBadValue, it
  // has added nothing. One of an unknown family is passed on, for the table to judge.
  void Add(CellView cell);
  // Returns all that has been added.
  std::span<const CellView> Finish();

 private:
  void StartRow(std::string_view text);
  void AddToKey(size_t position, const CellView& cell);
  void AddKeyCells();

  const TableShape& shape_;
  std::vector<CellView> cells_;
  Arena arena_;

  // The row that is being added to.
  std::optional<std::string_view> row_text_;
  std::string_view key_;
  std::vector<Datum> key_values_;  // By position in the table.
  // The latest time of its inserts so far, and of those that were given for its key.
  std::optional<Timestamp> latest_;
  std::vector<std::optional<Timestamp>> key_times_;
};

}  // namespace colonnade
