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

// Shows stored cells as the cell API has them, with keys and values in their canonical texts.
class CellPresenter {
 public:
  // With `decodes_fields`, that goes for the fields of an object store too.
  explicit CellPresenter(std::shared_ptr<const TableShape> shape, bool decodes_fields = false);

  // Whether every cell is shown as it is stored.
  bool changes_nothing() const { return shape_->is_keyed_by_string() && respelled_.empty(); }
  // What it returns lasts until its next call.
  CellView operator()(CellView cell);

 private:
  std::shared_ptr<const TableShape> shape_;
  // The positions of the columns whose stored text may not be the canonical one.
  std::vector<size_t> respelled_;
  std::string key_;
  std::string key_text_;
  std::string value_text_;
};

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
