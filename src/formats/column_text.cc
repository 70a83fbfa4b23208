#include "formats/column_text.h"

namespace colonnade::formats {
namespace {

bool IsEnclosed(std::string_view text, char mark) {
  return text.size() >= 2 && text.front() == mark && text.back() == mark;
}

std::string Unquoted(std::string_view text) {
  const bool is_quoted = IsEnclosed(text, '\'') || IsEnclosed(text, '"');
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

Pattern ParseQualifierPattern(std::string_view text) {
  if (text.size() > 2 && IsEnclosed(text, '/')) {
    return Pattern::Regex(std::string(text.substr(1, text.size() - 2)));
  }
  if (text == "*") return {};
  if (text.starts_with('^')) return Pattern::Prefix(Unquoted(text.substr(1)));
  return Pattern::Exact(Unquoted(text));
}

}  // namespace

ColumnSelector ParseColumnSelector(std::string_view text) {
  const CellView column = SplitColumn(text);
  if (column.family.size() == text.size()) return {std::string(text)};
  return {std::string(column.family), ParseQualifierPattern(column.qualifier)};
}

CellBound ParseCellBound(std::string row, std::string_view column, bool inclusive) {
  const CellView named = SplitColumn(column);
  CellBound bound{
      .row = std::move(row), .family = std::string(named.family), .inclusive = inclusive};
  if (named.family.size() != column.size()) bound.qualifier = named.qualifier;
  return bound;
}

}  // namespace colonnade::formats
