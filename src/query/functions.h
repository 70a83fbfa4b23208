#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>
#include "query/expr.h"

namespace colonnade::query {

using Arguments = std::vector<ExprPtr>;

// A scalar function of SQL, or an operator that is bound like one.
struct Function {
  std::string_view name;  // In upper case.
  size_t least_arguments;
  size_t most_arguments;
  // Returns the call, with the casts that its arguments need, or throws kTypeMismatch.
  ExprPtr (*bind)(std::string_view name, Arguments arguments);
};

// Each group has a file of its own, and a new function is one more row there.
std::span<const Function> NumberFunctions();
std::span<const Function> StringFunctions();
std::span<const Function> TimeFunctions();

// Returns the functions of all groups, and those for values of any type.
const std::vector<Function>& AllFunctions();

// Returns the call of one of those. Throws kInvalidArgument for a wrong number of arguments.
// REQUIRES: there is a function of that name.
ExprPtr CallFunction(std::string_view name, Arguments arguments);

}  // namespace colonnade::query
