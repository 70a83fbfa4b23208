#include "table/query/row_walk.h"

#include <algorithm>

#include "exec/task.h"

namespace colonnade {
namespace {

bool NeedsAColumn(const Condition& condition) {
  switch (condition.kind) {
    case Condition::Kind::kAnd:
      return std::ranges::any_of(condition.operands, NeedsAColumn);
    case Condition::Kind::kOr:
      return !condition.operands.empty() && std::ranges::all_of(condition.operands, NeedsAColumn);
    default:
      return condition.kind == Condition::Kind::kColumn;
  }
}

}  // namespace

RowRecipe::RowRecipe(ReaderContext reader, const RowShape& carried, const Condition& filter,
                     const Order& order, std::shared_ptr<const WantedCells> selected,
                     const IndexLayout* copies, bool fills_cache)
    : context(std::move(reader)),
      carried_fields(carried.size()),
      shape(carried),
      predicate(filter, {&shape}),
      needs_a_column(NeedsAColumn(filter)),
      fill_cache(fills_cache),
      result_cells(std::move(selected)),
      any_cell(shape.layout(), CellFilter::AllColumns(shape.layout()), /*versions=*/1) {
  for (const SortKey& part : order) key.Add(Shapes{&shape}.Bind(part.term), part);
  std::vector<CellFilter::Column> columns;
  for (const RowShape::Slot& slot : shape.slots()) columns.push_back(slot.column);
  if (columns.empty()) return;
  values_are_copied = values.emplace(shape.layout(), columns, /*versions=*/1).UseCopiesOf(copies);
}

RowWalk::RowWalk(const RowRecipe& recipe, const Path& path, bool gives_keys, std::string_view from)
    : recipe_(recipe),
      path_(path),
      gives_keys_(gives_keys),
      from_(gives_keys ? from : ""),
      any_cell_(*recipe.context.view, recipe.any_cell, recipe.fill_cache, recipe.context.stop),
      field_bytes_(recipe.shape.size()) {
  const ReaderContext& context = recipe.context;
  if (recipe.values) {
    values_.emplace(*context.view, *recipe.values, recipe.fill_cache, context.stop);
  }
  if (recipe.result_cells) {
    result_cells_.emplace(*context.view, *recipe.result_cells, recipe.fill_cache, context.stop);
  }
}

bool RowWalk::Step() {
  ThrowIfStopped(recipe_.context.stop);
  if (!(path_.reader ? NextEntry() : NextScannedRow())) return false;
  has_read_table_ = !path_.reader;
  matches_ = Examine();
  if (has_read_table_) ++recipe_.context.meter->rows_fetched;
  return true;
}

Record RowWalk::MakeRecord() {
  packed_.clear();
  PackFields(std::span(tuple_.fields).first(recipe_.carried_fields), packed_);
  if (!gives_keys_) {
    recipe_.key.Make(tuple_, key_);
  } else if (entries_) {
    key_ = entries_->key();
  } else {
    key_ = row_part_;
    if (path_.reverse) Complement(key_);
  }
  return {key_, packed_};
}

bool RowWalk::NextEntry() {
  if (entries_) {
    entries_->Next();
  } else {
    entries_ = path_.reader->NewCursor(Direction::kForward);
    entries_->Seek(from_);
  }
  if (entries_->valid()) row_part_ = RowPartOfOrderKey(entries_->key(), path_.reader->order());
  return entries_->valid();
}

bool RowWalk::NextScannedRow() {
  RowReader& leader = recipe_.needs_a_column ? *values_ : any_cell_;
  while (next_range_ == 0 || (row_part_ = leader.NextRowAfter(row_part_)).empty()) {
    if (next_range_ == path_.rows.size()) return false;
    ThrowIfStopped(recipe_.context.stop);
    KeyRange range = path_.rows[next_range_++];
    if (!from_.empty()) {
      const std::string start = BoundaryInto(
          RowPartOfOrderKey(from_, {{Term::Row(), false, path_.reverse}}), path_.reverse);
      range = range.Intersect(path_.reverse ? KeyRange{{}, start} : KeyRange{start});
    }
    any_cell_.Sweep(range, path_.reverse);
    if (values_) values_->Sweep(range, path_.reverse);
    if (result_cells_) result_cells_->Sweep(range, path_.reverse);
  }
  return true;
}

bool RowWalk::Examine() {
  tuple_.fields.assign(recipe_.shape.size(), std::nullopt);
  std::string_view row = row_part_;
  tuple_.fields[RowShape::kRowField] = ConsumePart(row, field_bytes_[RowShape::kRowField]);
  if (path_.copies != nullptr) tuple_.fields[RowShape::kCopiesField] = entries_->data();
  const bool has_value = values_ && ReadValues();
  if (!recipe_.predicate.Holds(tuple_)) return false;
  if (result_cells_) return HasCell(*result_cells_);
  return has_value || path_.is_live || HasCell(any_cell_);
}

bool RowWalk::ReadValues() {
  has_read_table_ |= values_->Open(row_part_, tuple_.fields[RowShape::kCopiesField]);
  bool has_value = false;
  for (; const CellView* const cell = values_->Next(); has_value = true) {
    if (const std::optional<size_t> field = recipe_.shape.FindField(*cell)) {
      tuple_.fields[*field] = field_bytes_[*field].assign(cell->value);
    }
    for (const size_t field : recipe_.shape.tested_fields()) {
      const auto& [column, test] = recipe_.shape.slots()[field - RowShape::kFirstSlotField];
      if (!tuple_.fields[field] && column.family->name == cell->family &&
          column.qualifier.Matches(cell->qualifier) && test->Passes(cell->value)) {
        tuple_.fields[field] = "";
      }
    }
  }
  return has_value;
}

bool RowWalk::HasCell(RowReader& reader) {
  has_read_table_ |= reader.Open(row_part_, tuple_.fields[RowShape::kCopiesField]);
  return reader.Next() != nullptr;
}

}  // namespace colonnade
