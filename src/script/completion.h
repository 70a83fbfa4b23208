#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "colonnade/database.h"

namespace colonnade::script {

// Returns the word that `text` ends with, which may be empty.
std::string_view LastWord(std::string_view text);

// Returns the keywords, tables and families that the last word of `before` could become, sorted.
// `before` and `after` are the statement on each side of the cursor.
std::vector<std::string> Completions(Database& database, const std::string& current_namespace,
                                     std::string_view before, std::string_view after);

}  // namespace colonnade::script
