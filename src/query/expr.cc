#include "query/expr.h"

#include <fmt/format.h>
#include <algorithm>
#include "colonnade/error.h"
#include "model/text.h"
#include "model/types.h"
#include "query/evaluate.h"

namespace colonnade::query {
namespace {

using enum Expr::Kind;

constexpr size_t kMaxTextBytes = 400;

std::string_view SymbolOf(Comparison comparison) {
  constexpr std::string_view kSymbols[] = {"", "=", "<>", "<", "<=", ">", ">="};
  return kSymbols[static_cast<size_t>(comparison)];
}

void AppendText(const Expr& expr, bool is_operand, std::string& out);

void AppendList(const Expr& expr, std::string_view separator, std::string& out) {
  for (const ExprPtr& argument : expr.arguments) {
    if (out.size() > kMaxTextBytes) return;
    if (&argument != &expr.arguments.front()) out += separator;
    AppendText(*argument, /*is_operand=*/separator != ", ", out);
  }
}

void AppendCall(const Expr& expr, std::string_view name, std::string& out) {
  out.append(name).append("(");
  AppendList(expr, ", ", out);
  out += ')';
}

void AppendOperation(const Expr& expr, std::string_view symbol, bool is_operand, std::string& out) {
  if (is_operand) out += '(';
  AppendList(expr, fmt::format(" {} ", symbol), out);
  if (expr.arguments.size() == 1) out.append(" ").append(symbol);
  if (is_operand) out += ')';
}

void AppendText(const Expr& expr, bool is_operand, std::string& out) {
  switch (expr.kind) {
    case kConstant: {
      const std::string text = expr.constant.Text(expr.type);
      const bool is_bare = expr.constant.is_null() || IsNumeric(expr.type.kind) ||
                           expr.type.kind == TypeKind::kBoolean ||
                           expr.type.kind == TypeKind::kUntypedNumber;
      out += is_bare ? text : Quoted(text);
      return;
    }
    case kColumn:
      out += expr.name;
      return;
    case kCall:
      if (expr.name == "NUMERIC") return AppendText(*expr.arguments[0], is_operand, out);
      if (expr.arguments.size() != 2 || IsWord(expr.name)) return AppendCall(expr, expr.name, out);
      return AppendOperation(expr, expr.name, is_operand, out);
    case kCompare:
      return AppendOperation(expr, SymbolOf(expr.comparison), /*is_operand=*/false, out);
    case kAnd:
      return AppendOperation(expr, "AND", is_operand, out);
    case kOr:
      return AppendOperation(expr, "OR", is_operand, out);
    case kNot:
      return AppendCall(expr, "NOT ", out);
    case kIsNull:
      return AppendOperation(expr, "IS NULL", /*is_operand=*/false, out);
    case kCase:
      return AppendCall(expr, "CASE", out);
    case kCoalesce:
      return AppendCall(expr, "COALESCE", out);
    case kIn:
      return AppendOperation(
          expr,
          expr.set ? fmt::format("IN ({} values)", expr.set->values().size()) : "IN (subquery)",
          /*is_operand=*/false, out);
    case kScalar:
      out += "(subquery)";
      return;
    case kExists:
      out += "EXISTS (subquery)";
      return;
  }
}

bool IsSameConstant(const Expr& a, const Expr& b) {
  return a.constant.is_null() == b.constant.is_null() &&
         a.constant.Text(a.type) == b.constant.Text(b.type);
}

}  // namespace

ExprPtr Constant(DataType type, const Datum& value) {
  Expr expr{.type = type, .constant = value};
  if (IsString(type.kind) && !value.is_null()) {
    expr.bytes = std::make_shared<const std::string>(value.bytes());
    expr.constant = Datum::OfBytes(*expr.bytes);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr ColumnExpr(Column column, std::string name) {
  return std::make_shared<const Expr>(
      Expr{.kind = kColumn, .type = column.type, .name = std::move(name), .slot = column.slot});
}

ExprPtr Make(Expr expr) {
  for (const ExprPtr& argument : expr.arguments) expr.nodes += argument->nodes;
  if (expr.nodes > kMaxExprNodes) {
    throw Error(Code::kLimitExceeded,
                fmt::format("an expression has at most {} parts", kMaxExprNodes));
  }
  if (!expr.subquery && std::ranges::all_of(expr.arguments, &Expr::is_constant)) {
    try {
      Context context;
      RowBatch row{.size = 1};
      return Constant(expr.type, Evaluate(expr, row, context).front());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // It is thrown again if a row gets here.
    }
  }
  return std::make_shared<const Expr>(std::move(expr));
}

bool IsSame(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.type != b.type || a.nodes != b.nodes) return false;
  if (a.kind == kConstant) return IsSameConstant(a, b);
  if (a.kind == kColumn) return a.slot == b.slot;
  const bool has_same_set = a.set == b.set || (a.set && b.set && *a.set == *b.set);
  return a.name == b.name && a.comparison == b.comparison && has_same_set &&
         a.subquery == b.subquery &&
         std::ranges::equal(a.arguments, b.arguments,
                            [](const ExprPtr& x, const ExprPtr& y) { return IsSame(*x, *y); });
}

void ForEachColumn(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  if (expr.kind == kColumn) visit(expr);
  for (const ExprPtr& argument : expr.arguments) ForEachColumn(*argument, visit);
}

void AddConjuncts(const ExprPtr& condition, std::vector<ExprPtr>& conjuncts) {
  if (!condition) return;
  if (condition->kind != kAnd) return conjuncts.push_back(condition);
  for (const ExprPtr& operand : condition->arguments) AddConjuncts(operand, conjuncts);
}

ExprPtr AllOf(std::vector<ExprPtr> conjuncts) {
  if (conjuncts.size() <= 1) return conjuncts.empty() ? nullptr : conjuncts.front();
  return Make({.kind = kAnd, .type = {TypeKind::kBoolean}, .arguments = std::move(conjuncts)});
}

std::string ToText(const Expr& expr) {
  std::string text;
  AppendText(expr, /*is_operand=*/false, text);
  return text.size() > kMaxTextBytes ? text.substr(0, text.rfind(' ', kMaxTextBytes)) + " ..."
                                     : text;
}

}  // namespace colonnade::query
