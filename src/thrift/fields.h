#pragma once

#include <fmt/core.h>

#include <optional>
#include <string_view>
#include <vector>

#include "colonnade/error.h"

// Helpers for converting to and from generated structs.
namespace colonnade::thrift {

template <class List, class Convert>
auto ConvertAll(const List& list, Convert convert) {
  std::vector<decltype(convert(*list.begin()))> converted;
  converted.reserve(list.size());
  for (const auto& entry : list) converted.push_back(convert(entry));
  return converted;
}

// The IDL's enums have the numbers of the library's.
template <class Enum>
Enum EnumFromWire(int number, Enum first, Enum last, std::string_view what) {
  if (number < static_cast<int>(first) || number > static_cast<int>(last)) {
    throw Error(Code::kInvalidArgument, fmt::format("{} is no kind of {}", number, what));
  }
  return static_cast<Enum>(number);
}

}  // namespace colonnade::thrift

// An optional field of a generated struct, read as and set from a std::optional.
#define GET_OPTIONAL(wire, field) \
  ((wire).__isset.field ? std::optional((wire).field) : std::nullopt)
#define SET_OPTIONAL(wire, field, value) ((value) ? (wire).__set_##field(*(value)) : void())
