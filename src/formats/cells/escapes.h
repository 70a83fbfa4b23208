#pragma once

#include <string>
#include <string_view>

#include "colonnade/hql.h"

// The escapes of SELECT's output and of loaded files: \n, \0, \\ and, where fields are separated
// by tabs, \t. In the dialect kSql any other separator within a field follows a backslash: "\,".
namespace colonnade::formats {

// Returns whether a separator can be told from the escapes, the header and the end of a line.
// Letters, digits, the backslash, CR and LF cannot.
bool IsSafeSeparator(char separator);

// Appends the bytes to `out` as one field of a line, with the escapes that they need there.
void AppendEscapedField(std::string& out, std::string_view bytes, char separator,
                        hql::Dialect dialect = hql::Dialect::kHypertable);

// Returns the position of the first separator that is not escaped, or npos if there is none.
size_t FindFieldEnd(std::string_view text, char separator, hql::Dialect dialect);

// Returns the bytes that a field stands for: `text` itself if it has no backslash, and else a view
// of `scratch`. A backslash that starts no escape is data.
std::string_view UnescapeField(std::string_view text, char separator, hql::Dialect dialect,
                               std::string& scratch);

}  // namespace colonnade::formats
