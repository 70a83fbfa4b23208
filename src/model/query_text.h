#pragma once

#include <string>
#include <vector>

#include "colonnade/query.h"

// The parts of a row query in the manner of HQL, for plans and messages. Parts that differ have
// different texts. A term of a join's right table starts with "right.".
namespace colonnade {

std::string ToText(const ColumnName& column);
std::string ToText(const ColumnSelector& column);
std::string ToText(const Term& term);
// With `table` in front of the column, whatever its side.
std::string ToText(const Term& term, std::string_view table);
std::string ToText(const SortKey& key);
std::string ToText(const Literal& literal);
std::string ToText(const Condition& condition);

template <class Part>
std::string ToText(const std::vector<Part>& parts, std::string_view separator = ", ") {
  std::string text;
  for (const Part& part : parts) text.append(text.empty() ? "" : separator).append(ToText(part));
  return text;
}

}  // namespace colonnade
