#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A list of values, any of which may be missing, as one string. Each is its length as 4 bytes,
// least significant first, and its bytes; the length FFFFFFFF is a missing one. This is stored and
// sent.
namespace colonnade {

using Field = std::optional<std::string_view>;
using Fields = std::vector<Field>;

void PackField(Field field, std::string& packed);
void PackFields(std::span<const Field> fields, std::string& packed);

// Removes the first field from `packed`, and returns it. Throws kCorruption if it is cut short.
Field TakeField(std::string_view& packed);
// Replaces `fields` with views of `packed`. Throws kCorruption if it is malformed.
void UnpackFields(std::string_view packed, Fields& fields);

}  // namespace colonnade
