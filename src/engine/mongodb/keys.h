#pragma once

#include <string>
#include <string_view>

#include "engine/space.h"

// How spaces lie in collections (docs/format.md).
namespace colonnade::mongo {

inline std::string CollectionOf(const Space& space) { return "s" + std::to_string(space.id); }

// MongoDB orders binary data by length first, so an _id is a string, with 7 bits of the key in each
// character. Ids compare as their keys do.
std::string IdOf(std::string_view key);
void KeyOf(std::string_view id, std::string& key);

// Above the id of every key. Those of guards start with it.
inline constexpr std::string_view kAboveKeys = "\u0080";

}  // namespace colonnade::mongo
