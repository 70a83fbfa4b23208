#include "index/order_key.h"

#include <algorithm>
#include <cassert>

#include "model/number.h"
#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

// Keeps an empty string apart from a missing value, and after it.
constexpr char kPresent = '=';

}  // namespace

Order EndingWithRow(Order order) {
  const auto is_row = [](const SortKey& key) {
    return key.term == Term::Row() && !key.numeric && !key.from_end;
  };
  const auto row = std::ranges::find_if(order, is_row);
  if (row != order.end()) return {order.begin(), row + 1};
  order.push_back({.term = Term::Row(), .descending = !order.empty() && order.back().descending});
  return order;
}

Order Reversed(Order order) {
  for (SortKey& key : order) key.descending = !key.descending;
  return order;
}

void AppendOrdered(std::string& key, Field value, const SortKey& how) {
  const size_t start = key.size();
  if (value && how.numeric) {
    if (const std::optional<Number> number = Number::Parse(*value)) {
      AppendEscaped(key, number->Encode());
    }
  } else if (value) {
    if (how.term.kind != Term::Kind::kRow) key += kPresent;
    AppendEscaped(
        key, how.from_end ? std::string_view(std::string(value->rbegin(), value->rend())) : *value);
  }
  key += kPartEnd;
  if (how.descending) Complement(std::span(key).subspan(start));
}

void Complement(std::span<char> key) {
  for (char& byte : key) byte = static_cast<char>(~byte);
}

std::string RowPartOfOrderKey(std::string_view key, const Order& order) {
  assert(!order.empty() && order.back().term.kind == Term::Kind::kRow);
  for (const SortKey& value : std::span(order).first(order.size() - 1)) {
    key.remove_prefix(key.find(value.descending ? static_cast<char>(~kPartEnd) : kPartEnd) + 1);
  }
  std::string row(key);
  if (order.back().descending) Complement(row);
  return row;
}

}  // namespace colonnade
