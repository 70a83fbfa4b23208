#pragma once

#include <string>
#include <string_view>

#include "colonnade/error.h"

namespace colonnade::bigtable {

// Throws the error that a client gets as INVALID_ARGUMENT.
[[noreturn]] void Refuse(std::string_view problem);
// Throws kUnknownFamily, in the words that clients look for.
[[noreturn]] void RefuseUnknownFamily(std::string_view name);

// A gRPC status. Clients repeat a call after kUnavailable and kDeadlineExceeded, and resume a read
// after kAborted too.
struct Status {
  Category category = Category::kOk;
  std::string message = {};  // UTF-8, and short enough for a header.
};

// Returns what a client is told of an error.
Status StatusOf(const Error& error);

}  // namespace colonnade::bigtable
