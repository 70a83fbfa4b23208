#include "colonnade/condition.h"

#include <fmt/core.h>

#include "colonnade/error.h"
#include "model/number.h"
#include "model/text.h"

namespace colonnade {
namespace {

Condition Chain(Condition::Kind kind, Condition left, Condition right) {
  Condition chain{.kind = kind};
  if (left.kind == kind) {
    chain = std::move(left);
  } else {
    chain.operands.push_back(std::move(left));
  }
  if (right.kind == kind) {
    for (Condition& operand : right.operands) chain.operands.push_back(std::move(operand));
  } else {
    chain.operands.push_back(std::move(right));
  }
  return chain;
}

}  // namespace

Literal::Literal(double number) : Literal(Number(fmt::format("{}", number))) {}

Literal Literal::Typed(TypeKind type, std::string text) {
  Literal literal(std::move(text));
  literal.type = type;
  const bool is_numeric =
      type == TypeKind::kInteger || type == TypeKind::kDouble || type == TypeKind::kDecimal;
  literal.is_number = is_numeric && colonnade::Number::Parse(literal.text).has_value();
  return literal;
}

Literal Literal::Number(std::string text) {
  if (!colonnade::Number::Parse(text)) {
    throw Error(Code::kInvalidArgument, fmt::format("{} is not a number", Quoted(text)));
  }
  Literal literal(std::move(text));
  literal.is_number = true;
  return literal;
}

Condition operator&&(Condition left, Condition right) {
  return Chain(Condition::Kind::kAnd, std::move(left), std::move(right));
}

Condition operator||(Condition left, Condition right) {
  return Chain(Condition::Kind::kOr, std::move(left), std::move(right));
}

Condition operator!(Condition operand) {
  Condition complement{.kind = Condition::Kind::kNot};
  complement.operands.push_back(std::move(operand));
  return complement;
}

Where::Where(std::string family, std::string qualifier, Side side)
    : Where(std::move(family), Pattern::Exact(std::move(qualifier)), side) {}

Where::Where(std::string family, Pattern qualifier, Side side)
    : subject_{.kind = Condition::Kind::kColumn,
               .side = side,
               .column = {std::move(family), std::move(qualifier)}} {}

Where Where::Row(Side side) {
  Where row;
  row.subject_ = {.kind = Condition::Kind::kRow, .side = side};
  return row;
}

Condition Where::Compare(Comparison comparison, std::vector<Literal> literals) const {
  Condition condition = subject_;
  condition.comparison = comparison;
  condition.literals = std::move(literals);
  return condition;
}

}  // namespace colonnade
