#include <fmt/core.h>

#include "formats/column_text.h"
#include "hql/parse/clauses.h"
#include "model/ordered_bytes.h"

namespace colonnade::hql {
namespace {

// The whole clause and a test with two bounds each add a level to the condition.
constexpr int kMaxNesting = kMaxConditionDepth - 2;

constexpr std::pair<std::string_view, Comparison> kComparisons[] = {
    {"=", Comparison::kIn},          {"!=", Comparison::kNotEqual},
    {"<", Comparison::kLess},        {"<=", Comparison::kLessOrEqual},
    {">", Comparison::kGreater},     {">=", Comparison::kGreaterOrEqual},
    {"=^", Comparison::kStartsWith}, {"=$", Comparison::kEndsWith},
    {"=~", Comparison::kMatches}};

// How a subject relates to a value.
enum class Relation : uint8_t { kEqual, kStartsWith, kBelow, kAtMost, kAbove, kAtLeast };

struct RelationSymbol {
  std::string_view symbol;
  Relation subject_first;
  Relation value_first;
};

constexpr RelationSymbol kRelations[] = {
    {"=", Relation::kEqual, Relation::kEqual}, {"=^", Relation::kStartsWith, Relation::kStartsWith},
    {"<", Relation::kBelow, Relation::kAbove}, {"<=", Relation::kAtMost, Relation::kAtLeast},
    {">", Relation::kAbove, Relation::kBelow}, {">=", Relation::kAtLeast, Relation::kAtMost},
};

const RelationSymbol* FindRelation(TokenStream& in, size_t ahead) {
  for (const RelationSymbol& relation : kRelations) {
    if (in.Sees(relation.symbol, ahead)) return &relation;
  }
  return nullptr;
}

bool IsLower(Relation relation) { return relation >= Relation::kAbove; }
bool IsOneSided(Relation relation) { return relation >= Relation::kBelow; }
bool IsInclusive(Relation relation) {
  return relation != Relation::kBelow && relation != Relation::kAbove;
}

// Reads `[value op] SUBJECT op value`. `apply` is told of each value and its relation.
template <class Value, class Apply>
void ParseRange(TokenStream& in, std::string_view subject, Value (*parse_value)(TokenStream&),
                Apply apply) {
  const auto parse_relation = [&in]() -> const RelationSymbol& {
    const RelationSymbol* const relation = FindRelation(in, 0);
    if (relation == nullptr) in.FailExpecting("=, <, <=, >, >= or =^");
    in.Take();
    return *relation;
  };
  std::optional<Relation> left;
  if (!in.Accept(subject)) {
    const Value value = parse_value(in);
    const Token symbol = in.Peek();
    left = parse_relation().value_first;
    if (!IsOneSided(*left)) in.Fail(symbol, "expected <, <=, > or >=");
    apply(*left, value);
    in.Expect(subject);
  }
  const Token symbol = in.Peek();
  const Relation right = parse_relation().subject_first;
  if (left && (!IsOneSided(right) || IsLower(right) == IsLower(*left))) {
    in.Fail(symbol, "one side of the interval is bounded twice");
  }
  if (right == Relation::kStartsWith && subject == "TIMESTAMP") {
    in.Fail(symbol, "a time has no prefix");
  }
  apply(right, parse_value(in));
}

std::string ParseRowKey(TokenStream& in) { return in.String("a row key in quotes"); }

Test ParseRows(TokenStream& in) {
  using enum Comparison;
  constexpr Comparison kOfRelation[] = {kIn,          kStartsWith, kLess,
                                        kLessOrEqual, kGreater,    kGreaterOrEqual};
  Test test{.kind = Test::Kind::kRows, .subject = {Term::Kind::kRow}};
  RowInterval& rows = test.rows;
  ParseRange(in, "ROW", ParseRowKey, [&](Relation relation, const std::string& row) {
    test.comparisons.push_back({kOfRelation[static_cast<size_t>(relation)], {row}});
    if (!IsOneSided(relation)) {
      rows = relation == Relation::kEqual ? RowInterval::Single(row) : RowInterval::Prefix(row);
    } else {
      (IsLower(relation) ? rows.start : rows.end) = row;
      (IsLower(relation) ? rows.start_inclusive : rows.end_inclusive) = IsInclusive(relation);
    }
  });
  return test;
}

CellBound ParseCell(TokenStream& in) {
  std::string row = ParseRowKey(in);
  in.Expect(",");
  return formats::ParseCellBound(std::move(row), in.String("a column in quotes"), true);
}

Test ParseCells(TokenStream& in) {
  Test test{.kind = Test::Kind::kCells};
  CellInterval& cells = test.cells;
  ParseRange(in, "CELL", ParseCell, [&cells](Relation relation, CellBound bound) {
    bound.inclusive = IsInclusive(relation);
    if (IsOneSided(relation)) {
      (IsLower(relation) ? cells.start : cells.end) = std::move(bound);
      return;
    }
    cells = {bound, bound};
    if (relation == Relation::kStartsWith && bound.qualifier) {
      cells.end.qualifier = PrefixEnd(*bound.qualifier);
      cells.end.inclusive = !cells.end.qualifier;
    }
  });
  return test;
}

Timestamp ParseTime(TokenStream& in) { return in.Time(); }

Test ParseTimes(TokenStream& in) {
  Test test{.kind = Test::Kind::kTimes};
  ParseRange(in, "TIMESTAMP", ParseTime, [&test](Relation relation, Timestamp time) {
    const Timestamp past = IsInclusive(relation) ? 1 : 0;
    if (relation == Relation::kEqual || IsLower(relation)) test.start_time = time + 1 - past;
    if (!IsLower(relation)) test.end_time = time + past;
  });
  return test;
}

// Marks a test as one of Hypertable's column predicates, if its subject allows.
void SetMatch(Test& test, Pattern value) {
  if (test.subject.table || test.subject.kind == Term::Kind::kRow) return;
  test.kind = Test::Kind::kMatch;
  test.value = std::move(value);
}

Test ParseExists(TokenStream& in) {
  Test test{.kind = Test::Kind::kComparison,
            .subject = ParseSubject(in, "a column"),
            .comparisons = {{Comparison::kExists, {}}}};
  in.Expect(")");
  if (test.subject.column.qualifier.kind != Pattern::Kind::kAny) SetMatch(test, {});
  return test;
}

Test ParseRegexpCall(TokenStream& in) {
  Test test{.kind = Test::Kind::kComparison, .subject = ParseSubject(in, "a column")};
  in.Expect(",");
  const std::string regex = in.String("a regular expression in quotes");
  in.Expect(")");
  test.comparisons = {{Comparison::kMatches, {regex}}};
  SetMatch(test, Pattern::Regex(regex));
  return test;
}

Test ParseComparison(TokenStream& in) {
  using enum Comparison;
  Test test{.kind = Test::Kind::kComparison, .subject = ParseSubject(in, "a condition")};
  if (in.Accept("IN (")) {
    test.comparisons = {{kIn, ParseList(in, [&in] { return in.StringOrNumber(); })}};
    in.Expect(")");
    return test;
  }
  for (const auto& [symbol, comparison] : kComparisons) {
    if (!in.Accept(symbol)) continue;
    const Literal literal = comparison == kMatches      ? in.Regex()
                            : comparison >= kStartsWith ? in.String("a value in quotes")
                                                        : in.StringOrNumber();
    test.comparisons = {{comparison, {literal}}};
    if (comparison == kIn && !literal.is_number) SetMatch(test, Pattern::Exact(literal.text));
    if (comparison == kStartsWith) SetMatch(test, Pattern::Prefix(literal.text));
    if (comparison == kMatches) SetMatch(test, Pattern::Regex(literal.text));
    return test;
  }
  in.FailExpecting("=, !=, <, <=, >, >=, =^, =$, =~ or IN");
}

// A family may be called "not".
bool SeesNegation(TokenStream& in) {
  return in.Sees("NOT") &&
         (in.Sees("(", 1) || (!in.Sees(Token::Kind::kSymbol, 1) && !in.Sees("IN (", 1)));
}

// Whether `[value op] SUBJECT op` comes next, where a value has `value_tokens` tokens.
bool SeesRange(TokenStream& in, std::string_view subject, size_t value_tokens) {
  const size_t at = in.SeesString() ? value_tokens + 1 : 0;
  return in.Sees(subject, at) && FindRelation(in, at + 1) != nullptr;
}

Test ParseConjunction(TokenStream& in, int depth);

Test ParseTerm(TokenStream& in, int depth) {
  if (depth > kMaxNesting) {
    in.Fail(fmt::format("parentheses and NOT nest {} deep at most", kMaxNesting));
  }
  if (SeesNegation(in)) {
    in.Take();
    Test negation{.kind = Test::Kind::kNot};
    negation.operands.push_back(ParseTerm(in, depth + 1));
    return negation;
  }
  if (in.Accept("(")) {
    Test test = ParseConjunction(in, depth + 1);
    test.parenthesized = true;
    in.Expect(")");
    return test;
  }
  for (const auto& [phrase, kind] : {std::pair("ROW REGEXP", Test::Kind::kRowRegexp),
                                     std::pair("VALUE REGEXP", Test::Kind::kValueRegexp)}) {
    if (!in.Accept(phrase)) continue;
    const std::string regexp = in.String("a pattern in quotes");
    return {.kind = kind,
            .regexp = regexp,
            .subject = {Term::Kind::kRow},
            .comparisons = {{Comparison::kMatches, {regexp}}}};
  }
  if (SeesRange(in, "ROW", 1)) return ParseRows(in);
  if (SeesRange(in, "TIMESTAMP", 1)) return ParseTimes(in);
  // A family may be called "cell".
  if (SeesRange(in, "CELL", 3) && (in.Sees(",", 1) || in.Sees(",", 3))) return ParseCells(in);
  if (in.Accept("EXISTS (")) return ParseExists(in);
  return in.Accept("REGEXP (") ? ParseRegexpCall(in) : ParseComparison(in);
}

template <class ParseOperand>
Test ParseChain(TokenStream& in, std::string_view word, Test::Kind kind, ParseOperand parse) {
  Test chain{.kind = kind};
  do {
    chain.operands.push_back(parse());
  } while (in.Accept(word));
  return chain.operands.size() == 1 ? std::move(chain.operands.front()) : std::move(chain);
}

// As in Hypertable, OR binds more tightly than AND.
Test ParseConjunction(TokenStream& in, int depth) {
  return ParseChain(in, "AND", Test::Kind::kAnd, [&] {
    return ParseChain(in, "OR", Test::Kind::kOr, [&] { return ParseTerm(in, depth); });
  });
}

}  // namespace

Test ParseWhere(TokenStream& in) { return ParseConjunction(in, 0); }

}  // namespace colonnade::hql
