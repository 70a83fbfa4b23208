#include <absl/strings/ascii.h>

#include <algorithm>

#include "colonnade/object_query.h"
#include "model/query_rules.h"
#include "sql/parse/lexer.h"
#include "sql/parse/parser.h"

namespace colonnade::objects {
namespace {

using Kind = sql::Expr::Kind;

// Turns an expression of SQL into a filter, if a filter can say the same.
class FilterReader {
 public:
  explicit FilterReader(std::string_view text) : text_(text) {}

  Filter Read(const sql::Expr& expr, size_t depth) const {
    CheckConditionDepth(depth);
    if (expr.kind != Kind::kOperator || (expr.name != "AND" && expr.name != "OR"))
      return ReadTest(expr);
    Filter chain{expr.name == "AND" ? Filter::Kind::kAll : Filter::Kind::kAny};
    for (const sql::Expr& member : expr.arguments) chain.members.push_back(Read(member, depth + 1));
    return chain;
  }

 private:
  Filter ReadTest(const sql::Expr& test) const {
    // In the order of Filter::Op.
    constexpr std::string_view kSymbols[] = {"=", "<>", "<", "<=", ">", ">="};
    const auto* const symbol = std::ranges::find(kSymbols, test.name);
    if (test.kind != Kind::kOperator || symbol == std::end(kSymbols))
      Fail(test, "expected a field, then =, !=, <, <=, > or >=, and a value");
    const sql::Expr& field = test.arguments[0];
    const bool is_quoted = field.source.starts_with('\'') && field.kind == Kind::kLiteral;
    if (!is_quoted && (field.kind != Kind::kColumn || field.table ||
                       field.qualifier.kind > Pattern::Kind::kExact))
      Fail(field, "expected a field, or a map and one of its keys");
    Filter filter = Filter::Field(is_quoted ? field.literal.text : field.name,
                                  static_cast<Filter::Op>(symbol - kSymbols),
                                  ReadOperand(test.arguments[1]), Filter::IfMissing::kDrop);
    if (field.qualifier.kind == Pattern::Kind::kExact) filter.entry = field.qualifier.text;
    return filter;
  }

  Literal ReadOperand(const sql::Expr& operand) const {
    if (operand.kind == Kind::kColumn && operand.source.starts_with('"') &&
        operand.source.ends_with('"') && !operand.table && operand.qualifier == Pattern())
      return operand.name;
    const Literal& literal = operand.literal;
    if (operand.kind != Kind::kLiteral || literal.type == TypeKind::kNull)
      Fail(operand, "expected a number, a string in quotes, TRUE or FALSE");
    if (literal.type == TypeKind::kBoolean) return absl::AsciiStrToLower(literal.text);
    return literal;
  }

  [[noreturn]] void Fail(const sql::Expr& at, std::string_view problem) const {
    sql::FailAt(text_, at.source, problem);
  }

  const std::string_view text_;
};

}  // namespace

Filter Filter::Parse(std::string_view text, std::span<const Literal> parameters) {
  return FilterReader(text).Read(sql::ParseExpression(text, parameters), 0);
}

}  // namespace colonnade::objects
