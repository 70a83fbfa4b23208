#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs a CSV field such as =1+1 as a formula. The writer therefore puts it in quotes
// and after an apostrophe, which the reader removes. So that this loses nothing, a value
// that already looks guarded gets one more: =a -> "'=a", '=a -> "''=a", but 'tis stays.
namespace colonnade::formats {

// The character that keeps a spreadsheet from running a field.
inline constexpr char kFormulaGuard = '\'';

// Returns whether a spreadsheet would run the value as a formula, or it looks guarded already.
bool NeedsFormulaGuard(std::string_view value);

// Undoes the guard of a quoted field, if it has one.
void RemoveFormulaGuard(std::string& field);

}  // namespace colonnade::formats
