#include "table/typed/typed_cells.h"

#include <fmt/core.h>
#include <algorithm>
#include "colonnade/error.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade {
namespace {

// A mutation that names no time is later than any that does.
Timestamp Later(std::optional<Timestamp> a, Timestamp b) {
  if (!a || b <= kAutoTimestamp) return b;
  return *a <= kAutoTimestamp ? *a : std::max(*a, b);
}

}  // namespace

CellPresenter::CellPresenter(std::shared_ptr<const TableShape> shape, bool decodes_fields)
    : shape_(std::move(shape)) {
  for (size_t position = 0; position < shape_->columns().size(); ++position) {
    const Family& column = shape_->columns()[position];
    if ((shape_->is_typed() && column.type.kind == TypeKind::kDouble) ||
        (decodes_fields && column.field.encoding != Encoding::kText))
      respelled_.push_back(position);
  }
}

CellView CellPresenter::operator()(CellView cell) {
  for (const size_t position : respelled_) {
    const Family& column = shape_->columns()[position];
    if (column.name != cell.family) continue;
    cell.value = CanonicalText(column.type.kind, cell.value);
    if (column.field.encoding == Encoding::kText || !cell.qualifier.empty()) continue;
    if (const std::optional<Datum> value = ValueOfStored(column.field, cell.value))
      cell.value = value_text_ = value->Text(column.field.type);
  }
  if (!shape_->is_keyed_by_string()) {
    if (cell.row != key_) key_text_ = shape_->TextOfKey(key_ = cell.row);
    cell.row = key_text_;
  }
  return cell;
}

void TypedMutations::Add(CellView cell) {
  if (cell.row != row_text_) StartRow(cell.row);
  cell.row = key_;
  const std::optional<size_t> position = shape_.Find(cell.family);
  if (cell.kind == CellKind::kDeleteRow) {
    AddKeyCells();
  } else if (position && shape_.columns()[*position].key_position != 0) {
    return AddToKey(*position, cell);
  } else if (position && cell.kind == CellKind::kInsert) {
    const std::optional<std::string> stored =
        StoredTextOf(shape_.columns()[*position], cell.value, *row_text_);
    if (stored != cell.value) cell.value = arena_.Copy(stored.value_or(""));
    if (!stored) cell.kind = CellKind::kDeleteColumn;
    latest_ = Later(latest_, cell.timestamp);
  }
  cells_.push_back(cell);
}

std::span<const CellView> TypedMutations::Finish() {
  AddKeyCells();
  return cells_;
}

void TypedMutations::StartRow(std::string_view text) {
  const std::string key = shape_.KeyOfText(text);
  AddKeyCells();
  row_text_ = text;
  key_ = arena_.Copy(key);
  key_values_.assign(shape_.columns().size(), {});
  key_times_.assign(shape_.columns().size(), {});
  shape_.DecodeKey(key_, key_values_, arena_);
}

void TypedMutations::AddToKey(size_t position, const CellView& cell) {
  const Family& column = shape_.columns()[position];
  const Datum value = ParseDatum(column.type, cell.value).value_or(Datum());
  if (cell.kind != CellKind::kInsert || !cell.qualifier.empty() || value.is_null() ||
      ComparatorOf(column.type.kind, column.type.kind)(value, key_values_[position]) != 0) {
    throw Error(
        Code::kBadKey,
        fmt::format(
            "the column {} is in the primary key, so it can hold only its part of the row {}",
            Quoted(column.name), Quoted(*row_text_)));
  }
  key_times_[position] = Later(key_times_[position], cell.timestamp);
}

void TypedMutations::AddKeyCells() {
  std::optional<Timestamp> time = latest_;
  for (const std::optional<Timestamp>& given : key_times_) time = time ? time : given;
  if (!time) return;
  for (const size_t position : shape_.key()) {
    const Family& column = shape_.columns()[position];
    const std::optional<Timestamp> given = std::exchange(key_times_[position], std::nullopt);
    cells_.push_back({key_,
                      column.name,
                      {},
                      arena_.Copy(StoredTextOf({column.type}, key_values_[position])),
                      given ? Later(latest_, *given) : *time});
  }
  latest_.reset();
}

}  // namespace colonnade
