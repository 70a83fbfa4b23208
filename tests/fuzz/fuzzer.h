#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/errors.h"

// A fuzzer gives its input to a parser, which may throw an Error and nothing else.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace colonnade::test {

inline std::string_view TextOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void Expect(bool holds) {
  if (!holds) std::abort();
}

}  // namespace colonnade::test
