#include "table/rows/row_walk.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>

#include "model/query_text.h"
#include "model/text.h"
#include "table/rows/remote_rows.h"

namespace colonnade {
namespace {

using Kind = StoredColumn::Kind;

// Whether the column's value is a part of the row key, so that no cell need be read for it.
bool IsInKey(const StoredColumn& column, const TableShape& shape) {
  return column.kind == Kind::kValue && shape.columns()[column.position].key_position != 0 &&
         column.qualifier.text.empty() && column.cell == shape.TypeOf(column.position);
}

std::vector<CellFilter::Column> CellsOf(std::span<const StoredColumn> columns, const Layout& layout,
                                        PatternCompiler& patterns) {
  const TableShape& shape = layout.row_shape();
  std::vector<CellFilter::Column> cells;
  for (const StoredColumn& column : columns) {
    if (column.kind >= Kind::kRowKey || IsInKey(column, shape)) continue;
    cells.push_back({layout.FindFamily(static_cast<uint8_t>(shape.columns()[column.position].id)),
                     patterns.Compile(column.qualifier)});
  }
  return cells;
}

// Goes along the listed rows with up to three readers of cells, each of which has its own cursors:
//
//   values_      the current values of the columns, which become the row of the batch
//   any_cell_    whether the row exists, if neither a value nor an exact index has shown that
//   chosen_      whether the row has any of the cells that will be fetched
//
// A scan is led by `values_` if every row that matters has one of its cells, and else by
// `any_cell_`. So a test of a sparse column reads only that column's access group.
class RowWalk final : public RowReader {
 public:
  RowWalk(const RowSource& source, std::vector<StoredColumn> columns)
      : source_(source),
        view_(*source.context.view),
        shape_(view_.layout.row_shape()),
        columns_(std::move(columns)),
        sizes_(source.rows_needed, columns_.size()),
        patterns_(source.context.stop),
        key_values_(shape_.columns().size()) {
    std::vector<CellFilter::Column> cells = CellsOf(columns_, view_.layout, patterns_);
    // Every row of a typed table has the cells of its key.
    const bool is_led_by_key = source.is_scan() && shape_.is_typed() && !source.times.is_bounded();
    if (is_led_by_key) {
      const Family& key = shape_.columns()[shape_.key().front()];
      cells.push_back({view_.layout.FindFamily(key.name), PatternMatcher(Pattern::Exact(""))});
    }
    if (!cells.empty()) Prepare(values_, {view_.layout, cells, /*versions=*/1, source.times});
    Prepare(any_cell_,
            {view_.layout, CellFilter::AllColumns(view_.layout), /*versions=*/1, source.times});
    const CellChoice* const choice = source.cells.get();
    if (choice != nullptr && !choice->as_rows &&
        (!choice->columns.empty() || choice->times.is_bounded()))
      Prepare(chosen_, WantedCells::Of(view_.layout, *choice, patterns_));

    std::vector<CellReader*> readers;
    for (std::optional<Cells>* it : {&any_cell_, &values_, &chosen_}) {
      if (*it) readers.push_back(&(*it)->reader);
    }
    // A typed table's condition may test only its key, which `values_` does not read.
    const bool is_led_by_values = is_led_by_key || (source.needs_a_column && !shape_.is_typed());
    if (values_ && is_led_by_values) std::swap(readers[0], readers[1]);
    rows_ = source.List(std::move(readers));
    for (size_t place = 0; place < columns_.size(); ++place) Place(place);
  }

  bool Next(RowBatch& batch) override {
    batch.size = 0;
    batch.columns.resize(columns_.size());
    for (std::vector<Datum>& column : batch.columns) column.clear();
    batch.arena.Clear();
    for (const size_t most = sizes_.Next();
         batch.size < most && batch.arena.bytes() < kBatchBytes;) {
      const std::string_view row_part = rows_->Next();
      if (row_part.empty()) break;
      for (std::vector<Datum>& column : batch.columns) column.emplace_back();
      has_read_table_ = source_.is_scan();
      if (ReadRow(row_part, batch)) {
        ++batch.size;
      } else {
        for (std::vector<Datum>& column : batch.columns) column.pop_back();
      }
      if (has_read_table_) ++source_.context.meter->rows_for_values;
    }
    return batch.size != 0;
  }

 private:
  struct Cells {
    Cells(WantedCells which, const RowSource& source)
        : wanted(std::move(which)),
          reader(*source.context.view, wanted, source.fill_cache, source.context.stop) {}

    WantedCells wanted;
    CellReader reader;
  };

  void Prepare(std::optional<Cells>& cells, WantedCells wanted) const {
    wanted.UseCopiesOf(source_.copies());
    cells.emplace(std::move(wanted), source_);
  }

  void Place(size_t place) {
    const StoredColumn& column = columns_[place];
    if (column.kind == Kind::kAnyMatch) {
      tested_.emplace_back(place, patterns_.Compile(column.qualifier));
    } else if (column.kind >= Kind::kRowKey || IsInKey(column, shape_)) {
      keyed_.push_back(place);
    } else {
      by_column_[{shape_.columns()[column.position].name, column.qualifier.text}].push_back(place);
    }
  }

  // Fills in the last value of each column. Returns false if the row is not to be read after all.
  bool ReadRow(std::string_view row_part, RowBatch& batch) {
    for (const auto& [place, qualifier] : tested_)
      batch.columns[place].back() = Datum::OfBoolean(false);
    bool has_value = false;
    if (values_) {
      has_read_table_ |= values_->reader.Open(row_part, rows_->copies());
      for (; const CellView* const cell = values_->reader.Next(); has_value = true)
        Take(*cell, batch);
    }
    const bool is_known_live = has_value || (!source_.is_sorted && source_.paths.front().is_live);
    if (chosen_ ? !HasCell(*chosen_, row_part) : !is_known_live && !HasCell(*any_cell_, row_part))
      return false;
    if (!keyed_.empty()) TakeKey(row_part, batch);
    return true;
  }

  bool HasCell(Cells& cells, std::string_view row_part) {
    has_read_table_ |= cells.reader.Open(row_part, rows_->copies());
    return cells.reader.Next() != nullptr;
  }

  void Take(const CellView& cell, RowBatch& batch) const {
    if (const auto places = by_column_.find(std::pair(cell.family, cell.qualifier));
        places != by_column_.end()) {
      for (const size_t place : places->second) {
        const StoredColumn& column = columns_[place];
        batch.columns[place].back() = column.kind == Kind::kWriteTime
                                          ? InstantOf(cell.timestamp)
                                          : CopyTo(batch.arena, column.cell.type.kind,
                                                   ValueOfCell(column.cell, cell, shape_));
      }
    }
    for (const auto& [place, qualifier] : tested_) {
      const StoredColumn& column = columns_[place];
      Datum& has_passed = batch.columns[place].back();
      if (!has_passed.boolean() && shape_.columns()[column.position].name == cell.family &&
          qualifier.Matches(cell.qualifier)) {
        has_passed = Datum::OfBoolean(column.passes(ValueOfCell(column.cell, cell, shape_)));
      }
    }
  }

  void TakeKey(std::string_view row_part, RowBatch& batch) {
    const std::string_view key = batch.arena.Copy(ConsumePart(row_part, scratch_));
    shape_.DecodeKey(key, key_values_, batch.arena);
    for (const size_t place : keyed_) {
      const StoredColumn& column = columns_[place];
      batch.columns[place].back() = column.kind == Kind::kRowKey ? Datum::OfBytes(key)
                                    : column.kind == Kind::kFetchHint
                                        ? Hint(batch.arena)
                                        : key_values_[column.position];
    }
  }

  Datum Hint(Arena& arena) {
    if (const IndexLayout* const index = source_.copies()) {
      scratch_.assign(1, static_cast<char>(index - view_.layout.indexes().data()));
      return Datum::OfBytes(arena.Copy(scratch_.append(*rows_->copies())));
    }
    return is_dense_ ? Datum::OfBytes({&kFoundInOrder, 1}) : Datum();
  }

  const RowSource& source_;
  const TableView& view_;
  const TableShape& shape_;
  const std::vector<StoredColumn> columns_;
  // Whether the rows come in ascending order, and probably close together.
  const bool is_dense_ =
      source_.is_scan() && !source_.paths.front().reverse &&
      !std::ranges::all_of(source_.paths.front().rows, &KeyRange::IsWithinOneRow);
  BatchSizes sizes_;
  PatternCompiler patterns_;

  // The places of the columns, by where their values come from.
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::vector<size_t>>
      by_column_;
  std::vector<std::pair<size_t, PatternMatcher>> tested_;
  std::vector<size_t> keyed_;

  std::optional<Cells> values_;
  std::optional<Cells> any_cell_;
  std::optional<Cells> chosen_;
  RowListerPtr rows_;
  bool has_read_table_ = false;  // For the current row.
  std::vector<Datum> key_values_;
  std::string scratch_;
};

}  // namespace

RowListerPtr RowSource::List(std::vector<CellReader*> readers) const {
  if (is_scan()) return ListScanned(paths.front(), from, std::move(readers));
  RowListerPtr rows = is_sorted ? ListSorted(context, paths, sorts_in_reverse, from, workspace)
                                : ListEntries(paths.front(), from);
  const SpaceReader& reader = context.view->reader;
  return reader.is_remote() ? ListAhead(std::move(rows), reader, rows_needed) : std::move(rows);
}

BatchSizes::BatchSizes(int64_t rows_needed, size_t columns)
    : most_(std::clamp<size_t>(4 * kBatchBytes / (sizeof(Datum) * (columns + 1)), 1, kBatchRows)),
      next_(std::min<size_t>(rows_needed != 0 ? rows_needed : kBatchRows / 8, most_)) {}

std::unique_ptr<RowReader> WalkRows(const RowSource& source, std::vector<StoredColumn> columns) {
  return std::make_unique<RowWalk>(source, std::move(columns));
}

bool IsCovered(const RowSource& source, std::span<const StoredColumn> columns) {
  const Layout& layout = source.context.view->layout;
  PatternCompiler patterns(source.context.stop);
  return WantedCells(layout, CellsOf(columns, layout, patterns), /*versions=*/1, source.times)
             .UseCopiesOf(source.copies()) &&
         (!source.cells ||
          WantedCells::Of(layout, *source.cells, patterns).UseCopiesOf(source.copies()));
}

Datum ValueOfCell(CellType type, const CellView& cell, const TableShape& shape) {
  if (const std::optional<Datum> value = ValueOfStored(type, cell.value)) return *value;
  ThrowBadCell(type, cell, shape);
}

void ThrowBadCell(CellType type, const CellView& cell, const TableShape& shape) {
  throw Error(Code::kBadValue,
              fmt::format("the column {} of the row {} holds {}, which is no {}",
                          ToText(ColumnName{std::string(cell.family), std::string(cell.qualifier)}),
                          Quoted(shape.TextOfKey(cell.row)), Quoted(cell.value), type.type.Name()));
}

}  // namespace colonnade
