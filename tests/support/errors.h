#pragma once

#include <ostream>

#include "colonnade/error.h"

namespace colonnade {

inline void PrintTo(Code code, std::ostream* out) { *out << CodeText(code); }

namespace test {

// Returns the Error that `action` throws, or one with Code::kOk.
template <class Action>
Error ErrorOf(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return {Code::kOk, "nothing was thrown"};
}

}  // namespace test
}  // namespace colonnade

// Expects the statement to throw an Error with the code.
#define EXPECT_ERROR(expected_code, ...) \
  EXPECT_EQ(::colonnade::test::ErrorOf([&] { __VA_ARGS__; }).code(), expected_code)
