#pragma once

#include <cstdint>
#include <string_view>

#include "colonnade/error.h"

namespace colonnade::io {

// Throws `code` with the words that every failure of a file or a stream has: "cannot ACTION
// SUBJECT: CAUSE". For a failed system call, use FailIo() of io/file.h, which takes the cause from
// errno.
[[noreturn]] void Fail(Code code, std::string_view action, std::string_view subject,
                       std::string_view cause);

// Throws kBadLoadFile for what is wrong with a line of an input file: "line 7: PROBLEM".
[[noreturn]] void FailAtLine(int64_t line, std::string_view problem);

}  // namespace colonnade::io
