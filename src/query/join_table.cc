#include "query/join_table.h"

#include <utility>
#include "model/types.h"
#include "query/cast.h"
#include "query/evaluate.h"

namespace colonnade::query {

void JoinKeys::Load(RowBatch& batch, Context& context) {
  for (size_t at = 0; at < keys_.size(); ++at) {
    values_[at] =
        Evaluate(side_ == Side::kLeft ? *keys_[at].left : *keys_[at].right, batch, context);
  }
}

std::optional<std::string_view> JoinKeys::Of(size_t row) {
  key_.clear();
  for (size_t at = 0; at < keys_.size(); ++at) {
    const TypeKind kind = keys_[at].left->type.kind;
    const TypeKind own = side_ == Side::kLeft ? kind : keys_[at].right->type.kind;
    Datum value = values_[at][row];
    if (IsNumeric(own) && !value.is_null()) value = EqualNumber(value, own, kind);
    if (value.is_null()) return std::nullopt;
    AppendOrderedKey(kind, value, key_);
  }
  return key_;
}

JoinTable::JoinTable(std::span<const Column> columns, const Context& context) : columns_(columns) {
  ResetBatch(columns_, context, rows_);
}

void JoinTable::Add(const RowBatch& batch, JoinKeys& keys) {
  for (const auto& [slot, type] : columns_) {
    for (const Datum& value : batch.columns[slot])
      rows_.columns[slot].push_back(CopyTo(rows_.arena, type.kind, value));
  }
  for (size_t row = 0; row < batch.size; ++row, ++rows_.size) {
    next_.push_back(kNoRow);
    const std::optional<std::string_view> key = keys.Of(row);
    if (!key) continue;
    auto found = first_.find(*key);
    if (found == first_.end()) found = first_.emplace(rows_.arena.Copy(*key), kNoRow).first;
    next_.back() = std::exchange(found->second, static_cast<uint32_t>(rows_.size));
  }
  charge_.Set(bytes());
}

// A vector or a hash table may have twice the room that it uses.
size_t JoinTable::bytes() const {
  const size_t row_bytes = columns_.size() * sizeof(Datum) + sizeof(uint32_t);
  return rows_.arena.bytes() +
         2 * (rows_.size * row_bytes + first_.size() * sizeof(*first_.begin()));
}

uint32_t JoinTable::First(std::string_view key) const {
  const auto found = first_.find(key);
  return found == first_.end() ? kNoRow : found->second;
}

}  // namespace colonnade::query
