#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

Pattern ParseQualifier(TokenStream& in) {
  if (in.Accept("*")) return Pattern::Prefix("");
  if (in.Accept("^")) return Pattern::Prefix(in.Name("the start of a qualifier"));
  if (in.Sees(Token::Kind::kRegex)) return Pattern::Regex(in.Regex());
  return Pattern::Exact(in.Name("a qualifier"));
}

}  // namespace

Subject ParseSubject(TokenStream& in, std::string_view what) {
  Subject subject;
  if (in.SeesName() && in.Sees(".", 1)) {
    subject.table = ParseTableName(in);
    in.Take();
  }
  if (in.Sees("ROW") && !in.Sees(":", 1)) subject.kind = Term::Kind::kRow;
  subject.column.family = in.Name(what);
  if (in.Accept(":")) subject.column.qualifier = ParseQualifier(in);
  return subject;
}

Subject ParseField(TokenStream& in, std::string_view what) {
  using enum Term::Kind;
  if (in.Accept("COUNT ( * )")) return {kCountRows};
  for (const auto& [phrase, kind] :
       {std::pair("COUNT (", kCount), std::pair("SUM (", kSum), std::pair("MIN (", kMin),
        std::pair("MAX (", kMax), std::pair("AVG (", kAverage)}) {
    if (!in.Accept(phrase)) continue;
    Subject total = ParseSubject(in, "a column");
    total.kind = kind;
    in.Expect(")");
    return total;
  }
  return ParseSubject(in, what);
}

std::vector<OrderKey> ParseOrderKeys(TokenStream& in) {
  return ParseList(in, [&in] {
    OrderKey key{ParseField(in, "a column, ROW or a total")};
    key.numeric = key.subject.kind == Term::Kind::kValue && in.Accept("NUMERIC");
    key.descending = !in.Accept("ASC") && in.Accept("DESC");
    return key;
  });
}

}  // namespace colonnade::hql
