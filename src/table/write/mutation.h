#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/internal/arena.h"
#include "engine/engine.h"
#include "table/catalog/layout.h"

namespace colonnade {

// A checked mutation. It names its family by id, so it outlasts a rename.
struct Mutation {
  std::string_view row;
  std::string_view qualifier;
  std::string_view value;
  Timestamp timestamp = kAutoTimestamp;
  uint8_t family = 0;  // 0 in the delete of a row.
  CellKind kind = CellKind::kInsert;
  // The type whose stored text the value is known to be. If the family has another by the time of
  // the commit, the value is converted then.
  DataType type = {};
  // It is of a conditional write within a transaction, which has tested the condition already.
  bool is_conditional = false;
  // The low bits of the family's `id_epoch`, which tell it from a later one that has its id.
  uint16_t id_epoch = 0;
};

// Checks a cell, and returns a mutation that views its bytes. `family` is the one that the cell
// names, or null if the table lacks it. Throws as CheckMutation() does, kLimitExceeded for a
// cell that the engine would not take, and kBadValue for a value that does not fit the family's
// type, unless the caller vouches that it `is_canonical`.
Mutation ToMutation(const CellView& cell, const FamilyLayout* family, const EngineLimits& limits,
                    bool is_canonical = false);
// Returns ToMutation() of each cell, in the families of `layout`.
std::vector<Mutation> ToMutations(std::span<const CellView> cells, const Layout& layout,
                                  const EngineLimits& limits);

// Appends a mutation whose bytes are copies in `arena`. Neighbours of one row share its key.
inline void AppendCopy(Mutation mutation, Arena& arena, std::vector<Mutation>& mutations) {
  const bool is_same_row = !mutations.empty() && mutations.back().row == mutation.row;
  mutation.row = is_same_row ? mutations.back().row : arena.Copy(mutation.row);
  mutation.qualifier = arena.Copy(mutation.qualifier);
  mutation.value = arena.Copy(mutation.value);
  mutations.push_back(mutation);
}

// Mutations sorted into rows, those of each row in the order given.
class RowOrder {
 public:
  explicit RowOrder(std::span<const Mutation> mutations);

  // Returns the rows in ascending order, each once.
  std::span<const std::string_view> rows() const { return rows_; }
  // Returns the positions of the mutations of rows()[row].
  std::span<const uint32_t> PositionsOf(size_t row) const {
    return std::span(positions_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  // Sorted rows lie scattered in memory. Whoever takes them in order calls this for each, so that
  // later ones are in the processor's cache in time.
  void Prefetch(size_t row, std::span<const Mutation> mutations) const {
    constexpr size_t kLookahead = 8;
    if (row + kLookahead >= rows_.size()) return;
    const std::string_view key = rows_[row + kLookahead];
    __builtin_prefetch(key.begin());
    __builtin_prefetch(key.end() + kLookahead);  // A buffer has the qualifier next.
    const Mutation* const first = &mutations[positions_[starts_[row + kLookahead]]];
    __builtin_prefetch(&first->row);
    __builtin_prefetch(&first->kind);
    // A caller's own qualifiers may lie anywhere. By now a nearer row's mutations tell where.
    const std::span<const uint32_t> nearer = PositionsOf(row + kLookahead / 2);
    for (const uint32_t position : nearer.first(std::min(nearer.size(), kLookahead)))
      __builtin_prefetch(mutations[position].qualifier.data());
  }

 private:
  std::vector<std::string_view> rows_;
  std::vector<uint32_t> starts_;  // Into `positions_`, for each row and for the end.
  std::vector<uint32_t> positions_;
};

}  // namespace colonnade
