#include "formats/csv/formula_guard.h"

#include <algorithm>

#include "model/number.h"
#include "model/text.h"

namespace colonnade::formats {

bool NeedsFormulaGuard(std::string_view value) {
  value.remove_prefix(std::min(value.find_first_not_of(kFormulaGuard), value.size()));
  if (value.starts_with('\t') || value.starts_with('\r')) return true;
  value = Trimmed(value);
  return value.substr(0, 1).find_first_of("=+-@") == 0 && !Number::Parse(value);
}

void RemoveFormulaGuard(std::string& field) {
  if (field.starts_with(kFormulaGuard) && NeedsFormulaGuard(field)) field.erase(0, 1);
}

}  // namespace colonnade::formats
