#include "hql/parse/parser.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

Statement ParseCreateNamespace(TokenStream& in) {
  return CreateNamespace{in.Name("a namespace"), in.Accept("IF NOT EXISTS")};
}

Statement ParseDropNamespace(TokenStream& in) {
  const bool if_exists = in.Accept("IF EXISTS");
  return DropNamespace{in.Name("a namespace"), if_exists};
}

Statement ParseDropTable(TokenStream& in) {
  const bool if_exists = in.Accept("IF EXISTS");
  return DropTable{ParseTableName(in), if_exists};
}

Statement ParseRenameTable(TokenStream& in) {
  RenameTable rename{ParseTableName(in)};
  in.Expect("TO");
  rename.new_name = ParseTableName(in);
  return rename;
}

Statement ParseDescribeTable(TokenStream& in) {
  const bool with_ids = in.Accept("WITH IDS");
  return DescribeTable{ParseTableName(in), with_ids};
}

Statement ParseRebuild(TokenStream& in) {
  IndexKinds kinds = IndexKinds::kAll;
  if (in.Accept("VALUE")) {
    kinds = IndexKinds::kValue;
  } else if (in.Accept("QUALIFIER")) {
    kinds = IndexKinds::kQualifier;
  }
  in.Expect("INDICES");
  return RebuildIndices{ParseTableName(in), kinds};
}

Compaction ParseCompactionType(TokenStream& in) {
  if (in.Accept("MINOR")) return Compaction::kFlush;
  if (in.Accept("MERGING")) return Compaction::kReclaim;
  if (in.Accept("MAJOR") || in.Accept("GC")) return Compaction::kMajor;
  in.FailExpecting("MINOR, MAJOR, MERGING or GC");
}

Statement ParseCompact(TokenStream& in) {
  Compact compact;
  if (in.Accept("TYPE =")) compact.kind = ParseCompactionType(in);
  if (in.Accept("TABLE")) {
    compact.table = ParseTableName(in);
    if (in.Sees(Token::Kind::kString)) in.Take();  // A row. The whole table is compacted.
    return compact;
  }
  if (!in.Accept("RANGES")) in.FailExpecting("TABLE or RANGES");
  do {
    if (in.Accept("ALL") || in.Accept("USER")) {
      compact.every_table = true;
    } else if (!in.Accept("ROOT") && !in.Accept("METADATA") && !in.Accept("SYSTEM")) {
      in.FailExpecting("ALL, ROOT, METADATA, SYSTEM or USER");
    }
  } while (in.Accept("|"));
  return compact;
}

Statement ParseHelp(TokenStream& in) {
  Help help;
  while (!in.Sees(Token::Kind::kEnd) && !in.Sees(";")) {
    help.topic.append(help.topic.empty() ? "" : " ").append(in.Take().text);
  }
  absl::AsciiStrToUpper(&help.topic);
  return help;
}

Statement ParseSet(TokenStream& in) {
  SetReadOnly set;
  do {
    in.Expect("READONLY =");
    const std::optional<bool> value = in.AcceptBool();
    if (!value) in.FailExpecting("TRUE or FALSE");
    set.read_only = *value;
  } while (in.Accept(","));
  return set;
}

Statement ParseBalance(TokenStream& in) {
  if (in.Accept("ALGORITHM =")) in.Name("an algorithm");
  if (in.Sees("(")) in.Fail("there are no ranges to move from one server to another");
  if (in.Accept("DURATION =")) in.Unsigned();
  return DoNothing{};
}

Statement ParseShutdown(TokenStream& /*in*/) {
  throw Error(Code::kHqlParseError,
              "HQL cannot stop a server: send it SIGTERM, or start it with --allow-shutdown and "
              "call the Thrift method shutdown");
}

template <class Step>
Statement ParseTransactionStep(TokenStream& in) {
  if (!in.Accept("TRANSACTION")) in.Accept("WORK");
  if (in.Sees("TO")) in.Fail(in.Peek(), "Colonnade's SQL has no savepoints", Code::kNotImplemented);
  return Step{};
}

Statement ParseBegin(TokenStream& in) {
  if (in.Sees("IMMEDIATE") || in.Sees("EXCLUSIVE")) {
    in.Fail(in.Peek(),
            "a transaction takes no locks: use plain BEGIN, and run it again after a conflict",
            Code::kNotImplemented);
  }
  in.Accept("DEFERRED");
  return ParseTransactionStep<Begin>(in);
}

struct Opening {
  std::string_view phrase;
  Statement (*parse_rest)(TokenStream&);
};

constexpr Opening kOpenings[] = {
    {"SELECT", ParseSelect},
    {"INSERT INTO", ParseInsert},
    {"INSERT CELLS INTO", ParseInsert},
    {"DELETE", ParseDelete},
    {"LOAD DATA INFILE", ParseLoadData},
    {"DUMP TABLE", ParseDumpTable},
    {"CREATE TABLE", ParseCreateTable},
    {"ALTER TABLE", ParseAlterTable},
    {"RENAME TABLE", ParseRenameTable},
    {"DROP TABLE", ParseDropTable},
    {"DESCRIBE TABLE", ParseDescribeTable},
    {"SHOW CREATE TABLE",
     [](auto& in) -> Statement { return ShowCreateTable{ParseTableName(in)}; }},
    {"EXISTS TABLE", [](auto& in) -> Statement { return ExistsTable{ParseTableName(in)}; }},
    {"CREATE INDEX", ParseCreateIndex},
    {"CREATE UNIQUE INDEX", ParseCreateUniqueIndex},
    {"CREATE SUFFIX INDEX", ParseCreateSuffixIndex},
    {"DROP INDEX", ParseDropIndex},
    {"SHOW INDICES", [](auto& in) -> Statement { return ShowIndices{ParseTableName(in)}; }},
    {"VERIFY INDICES", [](auto& in) -> Statement { return VerifyIndices{ParseTableName(in)}; }},
    {"REBUILD", ParseRebuild},
    {"COMPACT", ParseCompact},
    {"CREATE NAMESPACE", ParseCreateNamespace},
    {"CREATE DATABASE", ParseCreateNamespace},
    {"DROP NAMESPACE", ParseDropNamespace},
    {"DROP DATABASE", ParseDropNamespace},
    {"USE", [](auto& in) -> Statement { return Use{in.Name("a namespace")}; }},
    {"GET LISTING", [](auto&) -> Statement { return ShowListing{}; }},
    {"SHOW TABLES", [](auto&) -> Statement { return ShowListing{.tables_only = true}; }},
    {"SHOW QUERIES", [](auto&) -> Statement { return ShowQueries{}; }},
    {"KILL QUERY", [](auto& in) -> Statement { return KillQuery{in.Unsigned(INT64_MAX)}; }},
    {"SHOW SERVERS", [](auto&) -> Statement { return ShowServers{}; }},
    {"BEGIN", ParseBegin},
    {"START TRANSACTION", [](auto&) -> Statement { return Begin{}; }},
    {"COMMIT", ParseTransactionStep<Commit>},
    {"END", ParseTransactionStep<Commit>},
    {"ROLLBACK", ParseTransactionStep<Rollback>},
    {"HELP", ParseHelp},
    {"STATUS", [](auto&) -> Statement { return Status{}; }},
    {"SET", ParseSet},
    {"BALANCE", ParseBalance},
    {"STOP", [](auto& in) -> Statement { return StopServer{in.Name("a server's name")}; }},
    {"SHUTDOWN", ParseShutdown},
    {"CLOSE", [](auto&) -> Statement { return DoNothing{}; }},
};

Statement ParseStatement(TokenStream& in) {
  for (const std::string_view phrase : {"CREATE VIEW", "CREATE TRIGGER", "SAVEPOINT"}) {
    if (in.Sees(phrase))
      in.Fail(in.Peek(), fmt::format("Colonnade's SQL has no {}", phrase), Code::kNotImplemented);
  }
  std::string near_misses;
  for (const auto& [phrase, parse_rest] : kOpenings) {
    if (in.Accept(phrase)) return parse_rest(in);
    if (in.Sees(phrase.substr(0, phrase.find(' ')))) {
      near_misses.append(near_misses.empty() ? "" : " or ").append(phrase);
    }
  }
  in.FailExpecting(near_misses.empty() ? "a statement (HELP lists them)" : near_misses);
}

}  // namespace

Statement Parse(std::string_view text, std::span<const Literal> parameters, Dialect dialect) {
  TokenStream in(text, parameters, dialect);
  Statement statement = ParseStatement(in);
  in.Accept(";");
  in.ExpectEnd();
  return statement;
}

}  // namespace colonnade::hql
