#include "model/query_text.h"

#include <fmt/format.h>

#include "model/text.h"
#include "model/utf8.h"

namespace colonnade {
namespace {

std::string Name(const std::string& name) {
  return IsWord(name) && name != "ROW" ? name : InQuotes(name);
}

std::string Prefix(Side side) { return side == Side::kRight ? "right." : ""; }

}  // namespace

std::string ToText(const ColumnName& column) {
  return Name(column.family) + (column.qualifier.empty() ? "" : ":" + Name(column.qualifier));
}

std::string ToText(const ColumnSelector& column) {
  const std::string& text = column.qualifier.text;
  switch (column.qualifier.kind) {
    case Pattern::Kind::kExact:
      return ToText(ColumnName{column.family, text});
    case Pattern::Kind::kRegex:
      return fmt::format("{}:/{}/", Name(column.family), InQuotes(text));
    case Pattern::Kind::kPrefix:
      if (!text.empty()) return fmt::format("{}:^{}", Name(column.family), Name(text));
      break;
    case Pattern::Kind::kAny:
      break;
  }
  return Name(column.family) + ":*";
}

std::string ToText(const Term& term) { return ToText(term, Prefix(term.side)); }

std::string ToText(const Term& term, std::string_view table) {
  constexpr std::string_view kTotals[] = {"COUNT", "SUM", "MIN", "MAX", "AVG"};
  if (term.kind == Term::Kind::kCountRows) return "COUNT(*)";
  std::string value =
      std::string(table) + (term.kind == Term::Kind::kRow ? "ROW" : ToText(term.column));
  if (!term.is_total()) return value;
  return fmt::format(
      "{}({})", kTotals[static_cast<int>(term.kind) - static_cast<int>(Term::Kind::kCount)], value);
}

std::string ToText(const SortKey& key) {
  return fmt::format("{}{}{}{}", ToText(key.term), key.numeric ? " NUMERIC" : "",
                     key.from_end ? " from its end" : "", key.descending ? " DESC" : "");
}

std::string ToText(const Literal& literal) {
  return literal.is_number ? literal.text : InQuotes(literal.text);
}

std::string ToText(const Condition& condition) {
  constexpr std::string_view kSymbols[] = {"", "=", "!=", "<", "<=", ">", ">=", "=^", "=$", "=~"};
  using Kind = Condition::Kind;
  if (condition.kind == Kind::kNot) return "NOT " + ToText(condition.operands);
  if (condition.kind < Kind::kNot) {
    if (condition.operands.empty()) return condition.kind == Kind::kAnd ? "TRUE" : "FALSE";
    const std::string text =
        ToText(condition.operands, condition.kind == Kind::kAnd ? " AND " : " OR ");
    return condition.operands.size() == 1 ? text : "(" + text + ")";
  }
  const std::string subject =
      Prefix(condition.side) + (condition.kind == Kind::kRow ? "ROW" : ToText(condition.column));
  if (condition.comparison == Comparison::kExists) return "EXISTS(" + subject + ")";
  if (condition.literals.size() != 1) return subject + " IN (" + ToText(condition.literals) + ")";
  return fmt::format("{} {} {}", subject, kSymbols[static_cast<int>(condition.comparison)],
                     ToText(condition.literals));
}

}  // namespace colonnade
