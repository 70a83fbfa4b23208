#pragma once

#include <string>
#include <string_view>

#include "engine/space.h"

// How spaces lie in collections (docs/format.md).
namespace colonnade::mongo {

// Returns the name of the collection that holds a space.
inline std::string CollectionOf(const Space& space) { return "s" + std::to_string(space.id); }

// Returns the _id of a key. MongoDB orders binary data by length first, so an _id is a string, with
// 7 bits of the key in each character. Ids compare as their keys do.
std::string IdOf(std::string_view key);
// Sets `key` to the key whose _id is `id`.
void KeyOf(std::string_view id, std::string& key);

// A string above the _id of every key. The ids of the guards of names start with it.
inline constexpr std::string_view kAboveKeys = "\u0080";

}  // namespace colonnade::mongo
