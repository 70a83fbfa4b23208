#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/query.h"
#include "model/packed_fields.h"

// An *order key* is a row's values under a list of sort keys, as bytes that compare as the rows do
// (docs/format.md). No such key is a prefix of another, so its complement has the opposite order.
// Index entries, sorts and page tokens all use them.
namespace colonnade {

using Order = std::vector<SortKey>;

// Returns an order that has no ties: `order` up to its row key, or with the row key added in the
// direction of its last sort key.
Order EndingWithRow(Order order);
// Returns the opposite order.
Order Reversed(Order order);

// Appends one value of an order key.
void AppendOrdered(std::string& key, Field value, const SortKey& how);
// Inverts every bit, which turns an order key into that of the opposite order.
void Complement(std::span<char> key);

// Returns the row of an order key, as a part. REQUIRES: the order ends with the row.
std::string RowPartOfOrderKey(std::string_view key, const Order& order);

}  // namespace colonnade
