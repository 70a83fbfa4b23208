#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spill/record.h"
#include "table/query/access.h"
#include "table/query/row_reader.h"
#include "table/query/row_shape.h"

namespace colonnade {

// What is done with each row of one table that a path lists. Thread-safe.
struct RowRecipe {
  // Reads the fields of `carried` and whatever else it needs, keeps the rows that meet `filter` and
  // have one of the `selected` cells, if those are given, and gives them keys in `order`.
  // `copies` is as in Path.
  RowRecipe(ReaderContext reader, const RowShape& carried, const Condition& filter,
            const Order& order, std::shared_ptr<const WantedCells> selected,
            const IndexLayout* copies, bool fills_cache);

  const ReaderContext context;
  const size_t carried_fields;
  RowShape shape;
  const Predicate predicate;
  KeyMaker key;
  const bool needs_a_column;  // Whether only a row that has one of the shape's columns can match.
  const bool fill_cache;
  const std::shared_ptr<const WantedCells> result_cells;
  const WantedCells any_cell;
  std::optional<WantedCells> values;  // Of the shape's slots, if it has any.
  bool values_are_copied = false;
};

// Goes along a path, a row at a time. Not thread-safe.
class RowWalk {
 public:
  // The recipe and the path must outlive it. If the path `gives_keys`, its own are the records',
  // and it starts at the key `from`.
  RowWalk(const RowRecipe& recipe, const Path& path, bool gives_keys, std::string_view from = {});

  // Looks at the next row that the path lists. Returns false if there is none.
  bool Step();

  // These tell of that row, until the next step.
  bool matches() const { return matches_; }
  const Tuple& tuple() const { return tuple_; }
  Record MakeRecord();

 private:
  bool NextEntry();
  bool NextScannedRow();
  bool Examine();
  bool ReadValues();
  bool HasCell(RowReader& reader);

  const RowRecipe& recipe_;
  const Path& path_;
  const bool gives_keys_;
  const std::string from_;
  std::unique_ptr<IndexCursor> entries_;
  size_t next_range_ = 0;
  RowReader any_cell_;
  std::optional<RowReader> values_;
  std::optional<RowReader> result_cells_;

  std::string row_part_;
  bool has_read_table_ = false;
  bool matches_ = false;
  Tuple tuple_;
  std::vector<std::string> field_bytes_;
  std::string key_;
  std::string packed_;
};

}  // namespace colonnade
