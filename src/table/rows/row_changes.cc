#include "table/rows/row_changes.h"

#include <algorithm>
#include "table/cells/declared_entries.h"
#include "table/rows/row_walk.h"
#include "table/write/constraints.h"

namespace colonnade {

RowChanges::RowChanges(const TableView& view, Claims& claims, const EngineLimits& engine_limits,
                       RowStore::Limits limits)
    : view_(view),
      shape_(view.layout.row_shape()),
      claims_(claims),
      engine_limits_(engine_limits),
      limits_(limits) {}

RowChanges::Row& RowChanges::Load(std::string_view key) {
  if (const auto known = rows_.find(key); known != rows_.end()) return known->second;
  claims_.Need(key);
  Row& row = rows_[std::string(key)];
  CheckSize();
  StoredRow stored(view_, EncodePart(key));
  const auto current = [&](const Family& column) -> auto& {
    return stored.Current(*view_.layout.FindFamily(static_cast<uint8_t>(column.id)), {});
  };
  row.was_stored = shape_.is_typed() ? current(shape_.columns()[shape_.key().front()]).has_value()
                                     : stored.IsLive();
  if (!row.was_stored) return row;
  row.values.resize(shape_.columns().size());
  for (size_t position = 0; position < row.values.size(); ++position) {
    const Family& column = shape_.columns()[position];
    if (column.key_position != 0 || !current(column)) continue;
    const CellType type = shape_.TypeOf(position);
    row.values[position] =
        CopyTo(arena_, type.type.kind,
               ValueOfCell(type, {key, column.name, {}, current(column)->value}, shape_));
  }
  shape_.DecodeKey(arena_.Copy(key), row.values, arena_);
  return row;
}

Datum RowChanges::GetStored(std::string_view key, const StoredColumn& column) {
  claims_.Need(key);
  // The walk ends before this call does, so it need not own the view.
  RowSource row{{TableViewPtr(TableViewPtr(), &view_), {}, {}, std::make_shared<ReadMeter>()}};
  row.paths = {{.rows = {KeyRange::Prefix(EncodePart(key))}}};
  RowBatch batch;
  if (!WalkRows(row, {column})->Next(batch)) return {};
  return CopyTo(arena_, column.type().kind, batch.columns[0][0]);
}

std::optional<std::string> RowChanges::UniquePrefix(const IndexLayout& index,
                                                    std::span<const Datum> row) const {
  std::string prefix(LeadOf(index));
  for (const SortKey& part : std::span(index.key).first(index.definition().columns.size())) {
    const size_t position = *shape_.Find(part.term.column.family);
    if (row[position].is_null()) return std::nullopt;
    AppendOrdered(prefix, StoredTextOf(shape_.TypeOf(position), row[position]), part);
  }
  return prefix;
}

std::optional<std::string> RowChanges::FindUnique(std::string_view name,
                                                  std::span<const Datum> row) {
  const auto index = std::ranges::find_if(view_.layout.indexes(), [name](const IndexLayout& it) {
    return it.definition().unique && it.definition().name == name;
  });
  const std::optional<std::string> prefix =
      index == view_.layout.indexes().end() ? std::nullopt : UniquePrefix(*index, row);
  if (!prefix) return std::nullopt;
  std::vector<std::string> candidates;
  for (auto [it, end] = holders_.equal_range({&*index, *prefix}); it != end; ++it)
    candidates.push_back(it->second);
  VisitHolders(view_, *index, *prefix, claims_,
               [&](std::string_view entry) { candidates.push_back(RowOfEntry(*index, entry)); });
  for (std::string& key : candidates) {
    const std::span<const Datum> values = Get(key);
    if (!values.empty() && UniquePrefix(*index, values) == prefix) return std::move(key);
  }
  return std::nullopt;
}

void RowChanges::Put(std::string_view key, std::span<const Datum> values,
                     std::span<const size_t> columns) {
  Row& row = Load(key);
  const bool is_new = row.values.empty();
  row.values.resize(values.size());
  row.written.resize(values.size());
  for (size_t position = 0; position < values.size(); ++position) {
    if (!is_new && std::ranges::count(columns, position) == 0) continue;
    row.values[position] = CopyTo(arena_, shape_.TypeOf(position).type.kind, values[position]);
    written_cells_ += row.written[position] ? 0 : 1;
    row.written[position] = true;
  }
  for (const IndexLayout& index : view_.layout.indexes()) {
    std::optional<std::string> prefix =
        index.definition().unique ? UniquePrefix(index, row.values) : std::nullopt;
    if (prefix) holders_.emplace(std::pair(&index, *std::move(prefix)), key);
  }
  CheckSize();
}

void RowChanges::PutQualified(std::string_view key, size_t position, std::string_view qualifier,
                              const Datum& value) {
  const TypeKind kind = shape_.TypeOf(position, {}).type.kind;
  Load(key).qualified.push_back({position, arena_.Copy(qualifier), CopyTo(arena_, kind, value)});
  ++written_cells_;
  CheckSize();
}

void RowChanges::Delete(std::string_view key) {
  Row& row = Load(key);
  row = {.was_stored = row.was_stored, .was_deleted = true};
}

std::span<const Mutation> RowChanges::Finish() {
  for (const auto& [key, row] : rows_) AddMutations(key, row);
  return mutations_;
}

// The key's cells come last, for the reason that TypedMutations gives.
void RowChanges::AddMutations(std::string_view key, const Row& row) {
  if (row.was_stored && row.was_deleted) AddMutation(DeleteRow(key));
  if (row.written.empty()) return;
  const bool may_have_values = row.was_stored && !row.was_deleted;
  for (size_t position = 0; position < row.values.size(); ++position) {
    if (row.written[position] && shape_.columns()[position].key_position == 0)
      AddValue(key, {position, {}, row.values[position]}, may_have_values);
  }
  for (const QualifiedValue& column : row.qualified) AddValue(key, column, may_have_values);
  if (!shape_.is_typed()) return;
  for (const size_t position : shape_.key())
    AddValue(key, {position, {}, row.values[position]}, false);
}

void RowChanges::AddValue(std::string_view key, const QualifiedValue& column, bool may_have_one) {
  const auto& [position, qualifier, value] = column;
  const Family& family = shape_.columns()[position];
  // In an oldest-first family, a new version would stay behind the current one.
  if (may_have_one && (value.is_null() || family.options.oldest_first.value_or(false)))
    AddMutation(DeleteColumn(key, family.name, qualifier));
  if (value.is_null()) return;
  const CellType type = shape_.TypeOf(position, Pattern::Exact(std::string(qualifier)));
  const std::string sign = family.options.counter.value_or(false) ? "=" : "";
  AddMutation(
      {key, family.name, qualifier,
       IsString(type.type.kind) ? value.bytes() : arena_.Copy(sign + StoredTextOf(type, value))});
}

void RowChanges::AddMutation(const CellView& cell) {
  mutations_.push_back(ToMutation(cell, view_.layout.FindFamily(cell.family), engine_limits_,
                                  /*is_canonical=*/true));
}

void RowChanges::CheckSize() const {
  // About what a row with its key, and each cell that is written, take as mutations and as the
  // engine stages them.
  constexpr size_t kRowBytes = 320;
  constexpr size_t kCellBytes = 104;
  const size_t bytes = arena_.bytes() + written_cells_ * kCellBytes +
                       rows_.size() * (kRowBytes + shape_.columns().size() * sizeof(Datum));
  // One row is never refused for its size.
  if (rows_.size() > limits_.rows || (bytes > limits_.bytes && rows_.size() > 1))
    throw TooLargeForOneTransaction(limits_);
}

}  // namespace colonnade
