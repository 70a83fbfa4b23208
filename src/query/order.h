#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "query/context.h"

namespace colonnade::query {

struct OrderKey {
  ExprPtr value = {};
  bool descending = false;
  bool nulls_first = true;
};

// Adds each of the values that the order lacks, in the direction of its last key.
void BreakTies(std::span<const ExprPtr> values, std::vector<OrderKey>& order);
// Returns the opposite order.
std::vector<OrderKey> Reversed(std::vector<OrderKey> order);

// Which part of an ordered result is needed.
struct Window {
  std::vector<OrderKey> order = {};  // None is any.
  // Where it starts, as a constant for each key. None is the start of the result.
  std::vector<ExprPtr> from = {};
  bool includes_from = false;
  // How many rows are needed from there, or 0 for all.
  int64_t count = 0;
  // The count is only a guess, since a later stage may drop rows.
  bool may_take_more = false;
};

// Makes bytes that compare as the rows of a batch do. Not thread-safe.
class OrderEncoder {
 public:
  // The order must outlive it.
  explicit OrderEncoder(std::span<const OrderKey> order) : order_(order), values_(order.size()) {}

  // Evaluates the keys for a batch, which must stay as it is while they are asked for.
  void Load(RowBatch& batch, Context& context);
  const Datum& ValueAt(size_t key, size_t row) const { return values_[key][row]; }
  // Replaces `bytes` with those of a row.
  void Encode(size_t row, std::string& bytes) const;
  // Returns the bytes of a row whose keys have these constants for their values.
  std::string Encode(std::span<const ExprPtr> constants) const;

 private:
  const std::span<const OrderKey> order_;
  std::vector<std::vector<Datum>> values_;
};

}  // namespace colonnade::query
