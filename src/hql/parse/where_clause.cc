#include <fmt/core.h>

#include "hql/formats/column_text.h"
#include "hql/parse/clauses.h"
#include "model/ordered_bytes.h"

namespace colonnade::hql {
namespace {

constexpr int kMaxNesting = 100;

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
  Test test{.kind = Test::Kind::kRows};
  RowInterval& rows = test.rows;
  ParseRange(in, "ROW", ParseRowKey, [&rows](Relation relation, const std::string& row) {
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
  return ParseCellBound(std::move(row), in.String("a column in quotes"), true);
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

Test ParseTarget(TokenStream& in) {
  Test test{.kind = Test::Kind::kMatch, .match = {in.Name("a condition")}};
  if (in.Accept(":")) test.match.qualifier = ParseQualifier(in);
  return test;
}

Test ParseMatch(TokenStream& in) {
  constexpr std::string_view kValue = "a value in quotes";
  if (in.Accept("EXISTS (")) {
    Test test = ParseTarget(in);
    if (test.match.qualifier.kind == Pattern::Kind::kAny) in.FailExpecting("':' and a qualifier");
    in.Expect(")");
    return test;
  }
  const bool is_function = in.Accept("REGEXP (");
  Test test = ParseTarget(in);
  Pattern& value = test.match.value;
  if (is_function) {
    in.Expect(",");
    value = Pattern::Regex(in.String("a regular expression in quotes"));
    in.Expect(")");
  } else if (in.Accept("=")) {
    value = Pattern::Exact(in.String(kValue));
  } else if (in.Accept("=^")) {
    value = Pattern::Prefix(in.String(kValue));
  } else if (in.Accept("=~")) {
    value = Pattern::Regex(in.Regex());
  } else {
    in.FailExpecting("=, =^ or =~");
  }
  return test;
}

// Whether `[value op] SUBJECT op` comes next, where a value has `value_tokens` tokens.
bool SeesRange(TokenStream& in, std::string_view subject, size_t value_tokens) {
  const size_t at = in.Sees(Token::Kind::kString) ? value_tokens + 1 : 0;
  return in.Sees(subject, at) && FindRelation(in, at + 1) != nullptr;
}

Test ParseConjunction(TokenStream& in, int depth);

Test ParseTerm(TokenStream& in, int depth) {
  if (in.Accept("(")) {
    if (depth == kMaxNesting) in.Fail(fmt::format("parentheses nest {} deep at most", kMaxNesting));
    Test test = ParseConjunction(in, depth + 1);
    test.parenthesized = true;
    in.Expect(")");
    return test;
  }
  for (const auto& [phrase, kind] : {std::pair("ROW REGEXP", Test::Kind::kRowRegexp),
                                     std::pair("VALUE REGEXP", Test::Kind::kValueRegexp)}) {
    if (in.Accept(phrase)) return {.kind = kind, .regexp = in.String("a pattern in quotes")};
  }
  if (SeesRange(in, "ROW", 1)) return ParseRows(in);
  if (SeesRange(in, "TIMESTAMP", 1)) return ParseTimes(in);
  // A family may be called "cell".
  if (SeesRange(in, "CELL", 3) && (in.Sees(",", 1) || in.Sees(",", 3))) return ParseCells(in);
  return ParseMatch(in);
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

Pattern ParseQualifier(TokenStream& in) {
  if (in.Accept("*")) return Pattern::Prefix("");
  if (in.Accept("^")) return Pattern::Prefix(in.Name("the start of a qualifier"));
  if (in.Sees(Token::Kind::kRegex)) return Pattern::Regex(in.Regex());
  return Pattern::Exact(in.Name("a qualifier"));
}

}  // namespace colonnade::hql
