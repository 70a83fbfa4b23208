#include "sql/parse/parser.h"

#include "colonnade/error.h"
#include "sql/parse/grammar.h"

namespace colonnade::sql {
namespace {

std::vector<SetClause> ParseSetClauses(Input& in) {
  in.Expect("SET");
  return ParseList(in, [&in] {
    Name column = in.TakeName("a column");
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
  if (in.Sees("(")) clause.columns = in.TakeNames("a column");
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
  if (in.Sees("(") && !SeesQuery(in, 1)) insert.columns = in.TakeNames("a column");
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
  if (!in.Accept("EXPLAIN")) return ParseQuery(in);
  const bool analyzes = in.Accept("ANALYZE");
  return Explain{ParseQuery(in), analyzes};
}

// Moves past the first FROM that leads to a table, if there is one.
bool SkipToTable(Input& in) {
  while (!in.Sees(Token::Kind::kEnd)) {
    if (in.Accept("DISTINCT FROM")) continue;
    if (in.Accept("EXTRACT (")) {
      in.Take();
    } else if (in.Accept("FROM")) {
      while (in.Accept("(")) continue;
      if (!SeesQuery(in)) return true;
    }
    in.Take();
  }
  return false;
}

}  // namespace

Statement Parse(std::string_view text, std::span<const Literal> parameters) {
  Input in(text, parameters);
  Statement statement = ParseStatement(in);
  in.Accept(";");
  in.ExpectEnd();
  return statement;
}

std::optional<std::string> FirstTableOf(std::string_view text,
                                        std::span<const Literal> parameters) try {
  Input in(text, parameters);
  const bool is_change =
      in.Accept("INSERT INTO") || in.Accept("DELETE FROM") || in.Accept("UPDATE");
  const bool says_cells = in.Sees("SELECT CELLS") && !in.Sees("FROM", 2) && !in.Sees(",", 2);
  const bool is_query = (in.Sees("SELECT") && !says_cells) || in.Sees("EXPLAIN");
  if (!is_change && !(is_query && SkipToTable(in))) return std::nullopt;
  std::string table = in.TakeTableName().text;
  return table.empty() ? std::nullopt : std::optional(std::move(table));
} catch (const Error&) {
  return std::nullopt;
}

SplitStatement SplitOffFile(std::string_view text) try {
  Input in(text, {});
  if (!in.Sees("SELECT") && !in.Sees("WITH")) return {text};
  while (!in.Sees(Token::Kind::kEnd) && !in.Sees("INTO FILE")) in.Take();
  if (!in.Sees(Token::Kind::kString, 2)) return {text};
  const std::string_view query(text.data(), in.Peek().text.data());
  in.Expect("INTO FILE");
  std::string file = in.TakeQuoted();
  in.Accept(";");
  return in.Sees(Token::Kind::kEnd) ? SplitStatement{query, std::move(file)} : SplitStatement{text};
} catch (const Error&) {
  return {text};  // Parse() will say what is wrong.
}

}  // namespace colonnade::sql
