#include "table/typed/row_changes.h"

#include <algorithm>
#include "table/cells/declared_entries.h"
#include "table/typed/typed_cells.h"
#include "table/write/constraints.h"

namespace colonnade {

RowChanges::RowChanges(const TableView& view, Claims& claims, const EngineLimits& engine_limits,
                       RowStore::Limits limits)
    : view_(view),
      shape_(*view.layout.shape()),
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
  row.was_stored = current(shape_.columns()[shape_.key().front()]).has_value();
  if (!row.was_stored) return row;
  for (const Family& column : shape_.columns()) {
    const bool has_value = column.key_position == 0 && current(column);
    row.values.push_back(
        has_value ? CopyTo(arena_, column.type.kind, ValueOfStored(column, current(column)->value))
                  : Datum());
  }
  shape_.DecodeKey(arena_.Copy(key), row.values, arena_);
  return row;
}

std::optional<std::string> RowChanges::UniquePrefix(const IndexLayout& index,
                                                    std::span<const Datum> row) const {
  std::string prefix(LeadOf(index));
  for (const SortKey& part : std::span(index.key).first(index.definition().columns.size())) {
    const size_t position = *shape_.Find(part.term.column.family);
    if (row[position].is_null()) return std::nullopt;
    AppendOrdered(prefix, StoredTextOf(shape_.columns()[position].type, row[position]), part);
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
    row.values[position] = CopyTo(arena_, shape_.columns()[position].type.kind, values[position]);
    row.written[position] = true;
  }
  for (const IndexLayout& index : view_.layout.indexes()) {
    std::optional<std::string> prefix =
        index.definition().unique ? UniquePrefix(index, row.values) : std::nullopt;
    if (prefix) holders_.emplace(std::pair(&index, *std::move(prefix)), key);
  }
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
  const auto insert = [&](const Family& column, const Datum& value) {
    AddMutation({key,
                 column.name,
                 {},
                 IsString(column.type.kind) ? value.bytes()
                                            : arena_.Copy(StoredTextOf(column.type, value))});
  };
  for (size_t position = 0; position < row.values.size(); ++position) {
    const Family& column = shape_.columns()[position];
    if (!row.written[position] || column.key_position != 0) continue;
    if (!row.values[position].is_null()) {
      insert(column, row.values[position]);
    } else if (row.was_stored && !row.was_deleted) {
      AddMutation(DeleteColumn(key, column.name, {}));
    }
  }
  for (const size_t position : shape_.key())
    insert(shape_.columns()[position], row.values[position]);
}

void RowChanges::AddMutation(const CellView& cell) {
  mutations_.push_back(ToMutation(cell, view_.layout.FindFamily(cell.family), engine_limits_));
}

void RowChanges::CheckSize() const {
  // About what a row and each of its cells take here, as a mutation, and as the engine stages it.
  constexpr size_t kRowBytes = 256;
  constexpr size_t kCellBytes = 128;
  const size_t bytes =
      arena_.bytes() + rows_.size() * (kRowBytes + shape_.columns().size() * kCellBytes);
  // One row is never refused for its size.
  if (rows_.size() > limits_.rows || (bytes > limits_.bytes && rows_.size() > 1))
    throw TooLargeForOneTransaction(limits_);
}

}  // namespace colonnade
