#pragma once

#include <ostream>
#include <string_view>

#include "colonnade/error.h"

namespace colonnade {

inline void PrintTo(Code code, std::ostream* out) { *out << CodeText(code); }

inline void PrintTo(const Error& error, std::ostream* out) { *out << error.what(); }

namespace test {

// Equals an Error that has the code, and the words in its cause. Without words it equals none.
struct ExpectedError {
  Code code;
  std::string_view words;

  bool operator==(const Error& error) const {
    return error.code() == code && !words.empty() &&
           error.detail().find(words) != std::string_view::npos;
  }
};

inline void PrintTo(const ExpectedError& expected, std::ostream* out) {
  *out << CodeText(expected.code) << ": ... " << expected.words << " ...";
}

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

// Expects the statement to throw an Error with the code, and with the words in its cause. They may
// be left out only where the code has one cause. A comma in the statement needs parentheses around
// it.
//
//   EXPECT_ERROR(Code::kBadKey, "cannot be empty", table().GetRow(""));
//   EXPECT_ERROR(Code::kReadOnly, writer->Flush());
#define EXPECT_ERROR(...) \
  COLONNADE_FOURTH(__VA_ARGS__, COLONNADE_EXPECT_CAUSE, COLONNADE_EXPECT_CODE, )(__VA_ARGS__)

#define COLONNADE_FOURTH(first, second, third, fourth, ...) fourth
#define COLONNADE_EXPECT_CODE(expected_code, statement) \
  EXPECT_EQ(::colonnade::test::ErrorOf([&] { statement; }).code(), expected_code)
#define COLONNADE_EXPECT_CAUSE(expected_code, words, statement)       \
  EXPECT_EQ((::colonnade::test::ExpectedError{expected_code, words}), \
            ::colonnade::test::ErrorOf([&] { statement; }))
