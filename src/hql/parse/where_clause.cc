
#include "formats/column_text.h"
#include "hql/parse/clauses.h"
#include "model/ordered_bytes.h"

namespace colonnade::hql {
namespace {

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
  ParseRange(in, "ROW", ParseRowKey, [&](Relation relation, const std::string& row) {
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

// Whether `[value op] SUBJECT op` comes next, where a value has `value_tokens` tokens.
bool SeesRange(TokenStream& in, std::string_view subject, size_t value_tokens) {
  const size_t at = in.SeesString() ? value_tokens + 1 : 0;
  return in.Sees(subject, at) && FindRelation(in, at + 1) != nullptr;
}

// A family may be called "cell".
bool SeesCells(TokenStream& in) {
  return SeesRange(in, "CELL", 3) && (in.Sees(",", 1) || in.Sees(",", 3));
}

Pattern ParseValuePattern(TokenStream& in) {
  if (in.Accept("=~")) return Pattern::Regex(in.Regex());
  if (in.Accept("=^")) return Pattern::Prefix(in.String("a value in quotes"));
  if (!in.Accept("=")) in.FailExpecting("=, =^ or =~");
  return Pattern::Exact(in.String("a value in quotes"));
}

Test ParsePredicate(TokenStream& in) {
  const bool is_exists = in.Accept("EXISTS (");
  const bool is_regexp = !is_exists && in.Accept("REGEXP (");
  if (in.Sees("ROW") && !in.Sees(":", 1)) in.FailExpecting("a test of a column");
  const auto [family, qualifier] = ParseColumn(in, "a condition");
  Test test{.kind = Test::Kind::kPredicate, .predicate = {family, qualifier}};
  if (is_exists) {
    if (qualifier.kind == Pattern::Kind::kAny) in.FailExpecting("':' and a qualifier");
  } else if (is_regexp) {
    in.Expect(",");
    test.predicate.value = Pattern::Regex(in.String("a regular expression in quotes"));
  } else {
    test.predicate.value = ParseValuePattern(in);
  }
  if (is_exists || is_regexp) in.Expect(")");
  return test;
}

AnyTest ParseAlternatives(TokenStream& in, Test (*parse)(TokenStream&)) {
  AnyTest any;
  do {
    any.push_back(parse(in));
  } while (in.Accept("OR"));
  return any;
}

// OR binds more tightly than AND. It joins predicates, or intervals that are in parentheses.
AnyTest ParseConjunct(TokenStream& in) {
  if (in.Accept("(")) {
    if (!SeesCells(in) && !SeesRange(in, "ROW", 1)) in.FailExpecting("a test of ROW or of CELL");
    AnyTest intervals = ParseAlternatives(in, SeesCells(in) ? ParseCells : ParseRows);
    in.Expect(")");
    return intervals;
  }
  for (const auto& [phrase, kind] : {std::pair("ROW REGEXP", Test::Kind::kRowRegexp),
                                     std::pair("VALUE REGEXP", Test::Kind::kValueRegexp)}) {
    if (in.Accept(phrase)) return {{.kind = kind, .regexp = in.String("a pattern in quotes")}};
  }
  if (SeesRange(in, "ROW", 1)) return {ParseRows(in)};
  if (SeesRange(in, "TIMESTAMP", 1)) return {ParseTimes(in)};
  if (SeesCells(in)) return {ParseCells(in)};
  return ParseAlternatives(in, ParsePredicate);
}

}  // namespace

std::vector<AnyTest> ParseWhere(TokenStream& in) {
  std::vector<AnyTest> conjuncts;
  do {
    conjuncts.push_back(ParseConjunct(in));
  } while (in.Accept("AND"));
  return conjuncts;
}

}  // namespace colonnade::hql
