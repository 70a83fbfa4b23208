#pragma once

#include <string>
#include <string_view>

// Tokens that resume a read (docs/format.md). They guard against mistakes, not against forgery: a
// token grants nothing that the read itself does not.
namespace colonnade {

// Returns a printable token that holds `position`, and is valid only with the same `scope`.
std::string SealToken(std::string_view scope, std::string_view position);

// Returns the position. Throws kBadToken.
std::string OpenToken(std::string_view scope, std::string_view token);

}  // namespace colonnade
