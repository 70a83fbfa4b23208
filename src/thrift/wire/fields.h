#pragma once

#include <optional>
#include <vector>

// Helpers for converting to and from generated structs.
namespace colonnade::thrift {

template <class List, class Convert>
auto ConvertAll(const List& list, Convert convert) {
  std::vector<decltype(convert(*list.begin()))> converted;
  converted.reserve(list.size());
  for (const auto& entry : list) converted.push_back(convert(entry));
  return converted;
}

}  // namespace colonnade::thrift

// An optional field of a generated struct, read as and set from a std::optional.
#define GET_OPTIONAL(wire, field) \
  ((wire).__isset.field ? std::optional((wire).field) : std::nullopt)
#define SET_OPTIONAL(wire, field, value) ((value) ? (wire).__set_##field(*(value)) : void())
