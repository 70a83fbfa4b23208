#pragma once

#include <string>
#include <string_view>

// Paths of namespaces and tables. "." and ".." are ordinary names.
namespace colonnade {

// Returns the one spelling of a path: no spaces at its ends, a leading "/", and no empty parts.
// " a//b/ " -> "/a/b", "" -> "/".
std::string CanonicalPath(std::string_view path);

// Returns the canonical path of `name` beneath `parent`, even if `name` starts with "/".
std::string JoinPath(std::string_view parent, std::string_view name);

// These take a canonical path. "/a/b" -> "/a" and "b"; "/a" -> "/" and "a"; "/" -> "/" and "".
std::string_view ParentPath(std::string_view path);
std::string_view BaseName(std::string_view path);

// Throws kSyntaxError if the last part of the path starts with "^": Hypertable keeps such names
// for its index tables, and refuses to create, alter, rename or drop them.
void CheckTableName(std::string_view path);

}  // namespace colonnade
