#pragma once

#include <cstddef>
#include <exception>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/data_type.h"
#include "colonnade/error.h"

// How the console's calls spell what JSON has no place for. page/api.js has the shapes that they
// return.
namespace colonnade::console {

using Json = nlohmann::json;

// How many characters of a value a grid gets, and how many a view of that value alone.
inline constexpr size_t kGridWidth = 2'000;
inline constexpr size_t kFullWidth = 20'000;

// Returns any bytes as text for people, as formats::VisibleText does, with tabs and newlines kept.
std::string Shown(std::string_view bytes, size_t max_width = kGridWidth);

// Returns what stands for a path or a key, exactly, where the page only has to send it back.
std::string IdOf(std::string_view bytes);
// Returns the bytes that a member of a request has the id of. Throws kInvalidArgument.
std::string BytesOfId(const Json& request, const char* member);

// Returns a type's name in SQL, or an empty string for untyped values.
std::string TypeName(DataType type);
// Returns a time in the local zone, with its offset.
std::string TimeText(Timestamp time);

// Returns the Error that a failure is, or stands for. JSON of the wrong shape is kInvalidArgument.
Error AsError(const std::exception& failure);
// Returns an error's message and category.
Json JsonOf(const Error& error);

}  // namespace colonnade::console
