#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs a CSV field such as =1+1 as a formula. The shell therefore writes it in quotes
// and after an apostrophe, which `colonnade import` removes. So that this loses nothing, a value
// that already looks guarded gets one more: =a -> "'=a", '=a -> "''=a", but 'tis stays.
namespace colonnade::import {

inline constexpr char kFormulaGuard = '\'';

bool NeedsFormulaGuard(std::string_view value);

// Undoes the guard of a quoted field, if it has one.
void RemoveFormulaGuard(std::string& field);

}  // namespace colonnade::import
