#pragma once

#include <string>
#include <string_view>

#include "colonnade/hql.h"

// The escapes of SELECT's output and of loaded files: \n, \0, \\ and, where fields are separated
// by tabs, \t. In the dialect kSql any other separator within a field follows a backslash: "\,".
namespace colonnade::hql {

// Whether a character can be told from the escapes, the header and the end of a line. Letters,
// digits, the backslash, CR and LF cannot.
bool IsSafeSeparator(char separator);

void AppendEscapedField(std::string& out, std::string_view bytes, char separator,
                        Dialect dialect = Dialect::kHypertable);

// Returns the place of the first separator that is not escaped, or npos.
size_t FindFieldEnd(std::string_view text, char separator, Dialect dialect);

// Returns `text` itself if it has no backslash, and else a view of `scratch`. A backslash that
// starts no escape is data.
std::string_view UnescapeField(std::string_view text, char separator, Dialect dialect,
                               std::string& scratch);

}  // namespace colonnade::hql
