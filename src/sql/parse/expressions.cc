#include <absl/strings/ascii.h>
#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <utility>
#include "model/types.h"
#include "sql/parse/grammar.h"

namespace colonnade::sql {
namespace {

using Kind = Expr::Kind;

// How tightly an operator binds.
enum Precedence : int { kOr = 1, kAnd, kNot, kIs, kComparison, kConcatenation, kSum, kProduct };

struct Infix {
  std::string_view phrase;
  Precedence precedence;
  std::string_view name = phrase;
};

// Those that take two operands and nothing else.
constexpr Infix kInfixes[] = {
    {"=", kComparison},
    {"==", kComparison, "="},
    {"<>", kComparison},
    {"!=", kComparison, "<>"},
    {"<", kComparison},
    {"<=", kComparison},
    {">", kComparison},
    {">=", kComparison},
    {"=^", kComparison},
    {"=$", kComparison},
    {"=~", kComparison},
    {"REGEXP", kComparison, "=~"},
    {"||", kConcatenation},
    {"+", kSum},
    {"-", kSum},
    {"*", kProduct},
    {"/", kProduct},
    {"%", kProduct},
    {"IS DISTINCT FROM", kIs},
    {"IS NOT DISTINCT FROM", kIs},
};

Expr ParseAbove(Input& in, int precedence);

// Completes a node that started at `first`, and has just ended.
Expr Finish(Input& in, const Token& first, Expr expr) {
  expr.source = in.Since(first);
  for (const Expr& argument : expr.arguments) expr.depth = std::max(expr.depth, argument.depth + 1);
  if (expr.depth > kMaxDepth) in.FailTooDeep(first);
  return expr;
}

// A list in braces would copy the operands, and with them their whole trees.
template <class... Operands>
Expr Node(Kind kind, std::string_view name, Operands... operands) {
  Expr expr{.kind = kind, .name = std::string(name)};
  (expr.arguments.push_back(std::move(operands)), ...);
  return expr;
}

Expr OfLiteral(Literal literal) { return {.literal = std::move(literal)}; }

// Parses "query )".
Expr ParseSubquery(Input& in, std::string_view name) {
  Expr expr = Node(Kind::kSubquery, name);
  expr.query = std::make_shared<const Query>(ParseQuery(in));
  in.Expect(")");
  return expr;
}

// The arguments are any operand, the pairs of WHEN and THEN, and the ELSE, which is NULL by
// default.
Expr ParseCase(Input& in) {
  const Token first = in.Peek();
  Expr expr = in.Sees("WHEN") ? Node(Kind::kOperator, "CASE WHEN")
                              : Node(Kind::kOperator, "CASE", ParseExpr(in));
  do {
    in.Expect("WHEN");
    expr.arguments.push_back(ParseExpr(in));
    in.Expect("THEN");
    expr.arguments.push_back(ParseExpr(in));
  } while (in.Sees("WHEN"));
  expr.arguments.push_back(in.Accept("ELSE") ? ParseExpr(in)
                                             : Finish(in, first, OfLiteral(Literal::Null())));
  in.Expect("END");
  return expr;
}

Expr WithType(Input& in, Expr cast) {
  const std::optional<DataType> type = in.AcceptType();
  if (!type) in.FailExpecting("a type, such as INTEGER, DOUBLE, TEXT or DATE");
  cast.type = *type;
  return cast;
}

// Parses what follows "name (".
Expr ParseCall(Input& in, const std::string& name) {
  Expr call = Node(Kind::kCall, name);
  const Token first = in.Peek();
  if (name == "CAST" || name == "TRY_CAST") {
    call = Node(Kind::kCast, name, ParseExpr(in));
    in.Expect("AS");
    call = WithType(in, std::move(call));
  } else if (name == "EXTRACT" && in.Sees("FROM", 1)) {
    Expr field = Finish(
        in, first,
        OfLiteral(in.Sees(Token::Kind::kString) ? in.TakeQuoted() : in.TakeName("a field").text));
    in.Take();
    call = Node(Kind::kCall, name, std::move(field), ParseExpr(in));
  } else if (in.Accept("*")) {
    call.arguments.push_back(Finish(in, first, {.kind = Kind::kStar}));
  } else if (!in.Sees(")")) {
    call.is_distinct = !in.Accept("ALL") && in.Accept("DISTINCT");
    call.arguments = ParseList(in, [&in] { return ParseExpr(in); });
  }
  in.Expect(")");
  in.Refuse("OVER", "window functions");
  in.Refuse("FILTER (", "FILTER: aggregate a CASE instead");
  return call;
}

// Parses INTERVAL '1 day', INTERVAL '1' DAY or INTERVAL 1 DAY, after the first word.
Expr ParseInterval(Input& in) {
  std::string text = in.Sees(Token::Kind::kNumber) ? std::string(in.Take().text) : in.TakeQuoted();
  if (text.find(' ') == std::string::npos) text += " " + in.TakeName("a unit, such as DAY").text;
  return OfLiteral(Literal::Typed(TypeKind::kInterval, std::move(text)));
}

Expr ParseHexadecimal(Input& in) {
  const Token token = in.Take();
  const std::string digits(token.inside());
  if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit))
    in.Fail(token, "expected pairs of hexadecimal digits");
  return OfLiteral(Literal::Typed(TypeKind::kBytes, boost::algorithm::unhex(digits)));
}

// Takes a word, reserved or not, or text in either kind of quotes.
std::string TakeAnyName(Input& in) {
  if (in.Sees(Token::Kind::kString)) return in.TakeQuoted();
  return in.Sees(Token::Kind::kWord) ? std::string(in.Take().text) : in.TakeName("a column").text;
}

Expr ParseColumn(Input& in) {
  const bool is_name = in.Sees(Token::Kind::kString) || in.Sees(".", 1);
  Expr column =
      Node(Kind::kColumn, is_name ? TakeAnyName(in) : in.TakeName("a value or a column").text);
  if (in.Accept(".")) {
    column.table = std::move(column.name);
    if (in.Accept("*")) return {.kind = Kind::kStar, .table = std::move(column.table)};
    column.name = TakeAnyName(in);
  }
  if (in.Accept(":")) column.qualifier = in.TakeQualifier();
  return column;
}

// Parses what follows "EXISTS (": a subquery, or a column that is tested for a value.
Expr ParseExists(Input& in) {
  if (SeesQuery(in) || in.Sees("(")) return ParseSubquery(in, "EXISTS");
  const Token first = in.Peek();
  Expr test = Node(Kind::kOperator, "EXISTS", Finish(in, first, ParseColumn(in)));
  in.Expect(")");
  return test;
}

// Parses what starts with a word, or with a name in quotes.
Expr ParseWord(Input& in) {
  if (in.Accept("NULL")) return OfLiteral(Literal::Null());
  if (in.SeesColumn()) return ParseColumn(in);
  if (in.Sees("VALUE REGEXP"))
    in.Fail("VALUE REGEXP belongs in a SELECT that keeps to HQL's grammar: use =~");
  if (in.Sees("TRUE") || in.Sees("FALSE"))
    return OfLiteral(Literal::Typed(TypeKind::kBoolean, std::string(in.Take().text)));
  if (in.Accept("CASE")) return ParseCase(in);
  if (in.Accept("EXISTS (")) return ParseExists(in);
  if (in.Accept("CURRENT_TIMESTAMP")) return Node(Kind::kCall, "NOW");
  if (in.Accept("CURRENT_DATE")) return Node(Kind::kCall, "CURRENT_DATE");
  if (in.Sees(Token::Kind::kWord) && in.SeesName() && in.Sees("(", 1)) {
    const std::string name = absl::AsciiStrToUpper(std::string(in.Take().text));
    in.Take();
    return ParseCall(in, name);
  }
  const bool leads_string = in.Peek(1).text.starts_with('\'');
  if ((leads_string || in.Sees(Token::Kind::kNumber, 1)) && in.Accept("INTERVAL"))
    return ParseInterval(in);
  if (leads_string && in.Accept("X")) return ParseHexadecimal(in);
  if (const std::optional<DataType> type = leads_string ? in.AcceptType() : std::nullopt) {
    return OfLiteral(Literal::Typed(type->kind, in.TakeQuoted()));
  }
  return ParseColumn(in);
}

bool NamesCell(const Expr& expr) {
  return expr.IsWord("CELL") || std::ranges::any_of(expr.arguments, NamesCell);
}

Expr ParsePrimary(Input& in) {
  const Token token = in.Peek();
  if (token.kind == Token::Kind::kParameter) return OfLiteral(in.Parameter(in.Take()));
  if (token.kind == Token::Kind::kRegex) return OfLiteral(in.TakeRegex());
  if (token.text.starts_with('\''))
    return in.Sees(":", 1) || in.Sees(".", 1) ? ParseColumn(in) : OfLiteral(in.TakeQuoted());
  if (token.kind == Token::Kind::kNumber) {
    Expr number = OfLiteral(in.Take().text);
    number.literal.is_number = true;
    return number;
  }
  if (!in.Accept("(")) return ParseWord(in);
  if (SeesQuery(in) || SeesCompoundQuery(in)) return ParseSubquery(in, "");
  Expr inner = ParseExpr(in);
  if (in.Sees(",")) inner = Node(Kind::kTuple, {}, std::move(inner));
  while (in.Accept(",")) inner.arguments.push_back(ParseExpr(in));
  if (inner.kind == Kind::kTuple && NamesCell(inner))
    in.Fail(token, "CELL belongs in a SELECT that keeps to HQL's grammar");
  in.Expect(")");
  return inner;
}

Expr ParsePrefixed(Input& in) {
  const Token first = in.Peek();
  if (in.Sees("NOT") && !in.SeesColumn() && in.Accept("NOT"))
    return Finish(in, first, Node(Kind::kOperator, "NOT", ParseAbove(in, kAnd)));
  if (in.Sees("-") && in.Sees(Token::Kind::kNumber, 1) && !in.Sees("::", 2)) {
    in.Take();
    Expr number = ParsePrimary(in);
    number.literal.text.insert(0, "-");  // The least INTEGER is not the negation of one.
    return Finish(in, first, std::move(number));
  }
  if (in.Accept("-") || in.Accept("+"))
    return Finish(in, first, Node(Kind::kOperator, first.text, ParseAbove(in, kProduct)));
  Expr expr = Finish(in, first, ParsePrimary(in));
  while (in.Accept("::"))
    expr = Finish(in, first, WithType(in, Node(Kind::kCast, "CAST", std::move(expr))));
  return expr;
}

bool SeesPredicate(Input& in) {
  const size_t ahead = in.Sees("NOT") ? 1 : 0;
  const bool is_in = in.Sees("IN", ahead) && !in.Sees("IN BATCHES");
  return is_in || in.Sees("BETWEEN", ahead) || in.Sees("LIKE", ahead) || in.Sees("ILIKE", ahead);
}

// Parses BETWEEN, IN, LIKE or ILIKE and what follows it.
Expr ParsePredicate(Input& in, Expr subject) {
  const std::string name = absl::AsciiStrToUpper(std::string(in.Take().text));
  Expr predicate = Node(Kind::kOperator, name, std::move(subject));
  if (name != "IN") {
    predicate.arguments.push_back(ParseAbove(in, kComparison));
    if (name == "BETWEEN") in.Expect("AND");
    if (name == "BETWEEN" || in.Accept("ESCAPE"))
      predicate.arguments.push_back(ParseAbove(in, kComparison));
    return predicate;
  }
  in.Expect("(");
  if (SeesQuery(in) || SeesCompoundQuery(in)) {
    Expr subquery = ParseSubquery(in, "IN");
    subquery.arguments = std::move(predicate.arguments);
    return subquery;
  }
  do {
    predicate.arguments.push_back(ParseExpr(in));
  } while (in.Accept(","));
  in.Expect(")");
  return predicate;
}

// Parses what follows IS [NOT].
Expr ParseIs(Input& in, Expr subject) {
  for (const std::string_view word : {"NULL", "TRUE", "FALSE"}) {
    if (in.Accept(word))
      return Node(Kind::kOperator, "IS " + std::string(word), std::move(subject));
  }
  in.FailExpecting("NULL, TRUE, FALSE or DISTINCT FROM");
}

bool IsOrdering(std::string_view name) {
  return name == "<" || name == "<=" || name == ">" || name == ">=";
}

// Whether it is the first half of HQL's 'a' < ROW <= 'b', or of the same with TIMESTAMP.
bool IsStartOfRange(const Expr& test) {
  return test.kind == Kind::kOperator && IsOrdering(test.name) && !test.source.ends_with(')') &&
         (test.arguments[1].IsWord("ROW") || test.arguments[1].IsWord("TIMESTAMP"));
}

void NoteTimes(Input& in, const Expr& test) {
  if (test.name == "IN" ||
      std::ranges::none_of(test.arguments, [](const Expr& it) { return it.IsWord("TIMESTAMP"); }))
    return;
  for (const Expr& operand : test.arguments) {
    if (operand.kind == Kind::kLiteral) in.times.push_back(operand.literal.text);
  }
}

// Extends `left`, which started at `first`, by one operator that binds more tightly than
// `precedence`. Returns false if none follows.
bool Extend(Input& in, const Token& first, int precedence, Expr& left) {
  for (const Infix& infix : kInfixes) {
    if (infix.precedence <= precedence || !in.Accept(infix.phrase)) continue;
    const bool is_chained = IsOrdering(infix.name) && IsStartOfRange(left);
    Expr test = Node(Kind::kOperator, infix.name,
                     is_chained ? Expr(left.arguments[1]) : std::exchange(left, {}));
    test.arguments.push_back(ParseAbove(in, infix.precedence));
    test = Finish(in, first, std::move(test));
    NoteTimes(in, test);
    left = is_chained
               ? Finish(in, first, Node(Kind::kOperator, "AND", std::move(left), std::move(test)))
               : std::move(test);
    return true;
  }
  for (const Infix& chain : {Infix{"AND", kAnd}, Infix{"OR", kOr}}) {
    if (chain.precedence <= precedence || !in.Sees(chain.phrase)) continue;
    Expr all = Node(Kind::kOperator, chain.name, std::move(left));
    while (in.Accept(chain.phrase)) all.arguments.push_back(ParseAbove(in, chain.precedence));
    left = Finish(in, first, std::move(all));
    return true;
  }
  const bool is_test = kIs > precedence && in.Accept("IS");
  if (!is_test && (kComparison <= precedence || !SeesPredicate(in))) return false;
  const bool is_negated = in.Accept("NOT");
  left = Finish(in, first, (is_test ? ParseIs : ParsePredicate)(in, std::move(left)));
  NoteTimes(in, left);
  if (is_negated) left = Finish(in, first, Node(Kind::kOperator, "NOT", std::move(left)));
  return true;
}

// Parses an expression whose operators all bind more tightly than `precedence`.
Expr ParseAbove(Input& in, int precedence) {
  const Input::Nesting nesting(in, 1);
  const Token first = in.Peek();
  Expr expr = ParsePrefixed(in);
  // The end of an item of a long list is common enough to be told at once.
  while (!in.Sees(",") && !in.Sees(")") && Extend(in, first, precedence, expr)) continue;
  return expr;
}

}  // namespace

Expr ParseExpr(Input& in) { return ParseAbove(in, 0); }

}  // namespace colonnade::sql
