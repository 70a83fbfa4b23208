#include "sql/parse/parser.h"

#include <absl/strings/ascii.h>
#include "colonnade/error.h"
#include "model/packed_fields.h"
#include "sql/parse/grammar.h"

namespace colonnade::sql {
namespace {

constexpr std::string_view kShowSizes = "SHOW TABLES WITH SIZES";

std::vector<SetClause> ParseSetClauses(Input& in) {
  in.Expect("SET");
  return ParseList(in, [&in] {
    Name column = in.TakeTarget();
    in.Expect("=");
    return SetClause{std::move(column), ParseExpr(in)};
  });
}

// Parses what may end a change, and returns whether that is IN BATCHES.
bool ParseEndOfChange(Input& in) {
  in.Refuse("RETURNING", "RETURNING");
  return in.Accept("IN BATCHES");
}

OnConflict ParseOnConflict(Input& in) {
  OnConflict clause;
  if (in.Sees("(")) clause.columns = in.TakeColumns();
  if (in.Accept("DO NOTHING")) return clause;
  if (!in.Accept("DO UPDATE")) in.FailExpecting("DO NOTHING or DO UPDATE");
  clause.update = ParseSetClauses(in);
  if (in.Accept("WHERE")) clause.where = ParseExpr(in);
  return clause;
}

Insert ParseInsert(Input& in) {
  in.Refuse("OR", "INSERT OR ...: use ON CONFLICT");
  in.Expect("INTO");
  Insert insert{in.TakeTableName()};
  if (in.Sees("(") && !SeesQuery(in, 1)) insert.columns = in.TakeColumns();
  if (!SeesQuery(in) && !in.Sees("(")) in.FailExpecting("VALUES or SELECT");
  insert.rows = ParseQuery(in);
  if (in.Accept("ON CONFLICT")) insert.on_conflict = ParseOnConflict(in);
  insert.in_batches = ParseEndOfChange(in);
  return insert;
}

Change ParseChange(Input& in, bool is_update) {
  Change change{ParseNamedTable(in)};
  if (is_update) change.set = ParseSetClauses(in);
  in.Refuse(is_update ? "FROM" : "USING", "joins in a change: use IN (SELECT ...)");
  if (in.Accept("WHERE")) change.where = ParseExpr(in);
  change.in_batches = ParseEndOfChange(in);
  return change;
}

CreateTableAs ParseCreateTableAs(Input& in) {
  const bool if_not_exists = in.Accept("IF NOT EXISTS");
  CreateTableAs create{in.TakeTableName(), if_not_exists};
  in.Expect("AS");
  create.rows = ParseQuery(in);
  return create;
}

Statement ParseStatement(Input& in) {
  if (in.Accept("INSERT")) return ParseInsert(in);
  if (in.Accept("UPDATE")) return ParseChange(in, /*is_update=*/true);
  if (in.Accept("DELETE FROM")) return ParseChange(in, /*is_update=*/false);
  if (in.Accept("TRUNCATE TABLE") || in.Accept("TRUNCATE")) return Truncate{in.TakeTableName()};
  if (in.Accept("CREATE TABLE")) return ParseCreateTableAs(in);
  if (in.Accept(kShowSizes)) return ShowSizes();
  return ParseRetrieval(in);
}

}  // namespace

Statement Parse(std::string_view text, std::span<const Literal> parameters) {
  Input in(text, parameters);
  Statement statement = ParseStatement(in);
  in.Accept(";");
  in.ExpectEnd();
  return statement;
}

Expr ParseExpression(std::string_view text, std::span<const Literal> parameters) {
  Input in(text, parameters);
  Expr expr = ParseExpr(in);
  in.ExpectEnd();
  return expr;
}

Opening OpeningOf(std::string_view text) try {
  Input in(text, {});
  if (SeesQuery(in) || in.Sees("(") || in.Sees("EXPLAIN")) return Opening::kRetrieval;
  for (const std::string_view phrase :
       {"INSERT INTO", "INSERT OR", "UPDATE", "DELETE FROM", "TRUNCATE"}) {
    if (in.Sees(phrase)) return Opening::kOtherSql;
  }
  const bool creates_as =
      in.Accept("CREATE TABLE") && in.Sees("AS", in.Sees("IF NOT EXISTS") ? 4 : 1);
  return creates_as || in.Sees(kShowSizes) ? Opening::kOtherSql : Opening::kNoSql;
} catch (const Error&) {
  return Opening::kNoSql;
}

std::optional<std::string> TableOfBareInsert(std::string_view text,
                                             std::span<const Literal> parameters) try {
  Input in(text, parameters);
  if (!in.Accept("INSERT INTO") || !in.Sees("VALUES", 1)) return std::nullopt;
  return in.TakeTableName().text;
} catch (const Error&) {
  return std::nullopt;
}

std::string Normalized(std::string_view statement, std::string_view part,
                       std::span<const Literal> parameters) {
  std::string text;
  Lexer lexer(statement, Lexicon::kSql);
  for (Token token = lexer.Next();
       token.kind != Token::Kind::kEnd && token.text.begin() < part.end(); token = lexer.Next()) {
    if (token.text.begin() < part.begin()) continue;
    if (token.kind == Token::Kind::kParameter) {
      PackField(parameters[token.parameter].text, text);
    } else if (token.kind == Token::Kind::kWord) {
      PackField(absl::AsciiStrToUpper(std::string(token.text)), text);
    } else {
      PackField(token.kind == Token::Kind::kString ? token.inside() : token.text, text);
    }
  }
  return text;
}

}  // namespace colonnade::sql
