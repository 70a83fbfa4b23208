#pragma once

#include <string>
#include <string_view>

// The escapes of SELECT's output and of loaded files: \n, \0, \\ and, where fields are separated
// by tabs, \t.
namespace colonnade::hql {

void AppendEscapedField(std::string& out, std::string_view bytes, char separator);

// Returns `text` itself if it has no backslash, and else a view of `scratch`. A backslash that
// starts no escape is data.
std::string_view UnescapeField(std::string_view text, char separator, std::string& scratch);

}  // namespace colonnade::hql
