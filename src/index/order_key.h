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

// Returns the keys up to the row key, which is added in the direction of the last if need be.
Order EndingWithRow(Order order);
Order Reversed(Order order);

// Appends one value of an order key.
void AppendOrdered(std::string& key, Field value, const SortKey& how);
void Complement(std::span<char> key);

// Returns the row of a key whose order ends with the row, as a part.
std::string RowPartOfOrderKey(std::string_view key, const Order& order);

}  // namespace colonnade
