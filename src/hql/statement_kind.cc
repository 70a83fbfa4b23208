#include "colonnade/statement_kind.h"

#include "model/text.h"
#include "sql/parse/lexer.h"
#include "sql/parse/parser.h"

namespace colonnade::hql {

StatementKind KindOf(std::string_view statement) try {
  sql::Lexer lexer(statement, sql::Lexicon::kSql);
  const std::string_view verb = lexer.Next().text;
  if (EqualsIgnoringCase(verb, "BEGIN") || EqualsIgnoringCase(verb, "START"))
    return StatementKind::kBegin;
  if (!EqualsIgnoringCase(verb, "INSERT")) {
    return sql::OpeningOf(statement) == sql::Opening::kRetrieval ? StatementKind::kQuery
                                                                 : StatementKind::kOther;
  }
  for (sql::Token token = lexer.Next(); token.kind != sql::Token::Kind::kEnd;
       token = lexer.Next()) {
    if (EqualsIgnoringCase(token.text, "SELECT")) return StatementKind::kOther;
  }
  return StatementKind::kInsertOfValues;
} catch (const Error&) {
  return StatementKind::kOther;  // Running it will report the mistake.
}

}  // namespace colonnade::hql
