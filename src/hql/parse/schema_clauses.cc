#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "hql/parse/clauses.h"
#include "model/types.h"

namespace colonnade::hql {
namespace {

std::string ParseFamilyName(TokenStream& in) { return in.Name("a column family"); }

std::string ParseNewFamilyName(TokenStream& in) {
  const Token token = in.Peek();
  std::string name = ParseFamilyName(in);
  const bool takes_dots = in.dialect() == Dialect::kSql;  // Bigtable's names may have them.
  const auto is_allowed = [takes_dots](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || (c == '.' && takes_dots);
  };
  if (name.empty() || (!TypeKindNamed(in.Peek().text) && !std::ranges::all_of(name, is_allowed))) {
    in.Fail(token, "a family's name is made of letters, digits, '_' and '-'");
  }
  return name;
}

int32_t ParseAssignedNumber(TokenStream& in) {
  in.Accept("=");
  return static_cast<int32_t>(in.Unsigned());
}

std::string ParseAssignedHint(TokenStream& in) {
  in.Accept("=");
  return absl::AsciiStrToLower(in.String("a value in quotes"));
}

std::chrono::seconds ParseUnit(TokenStream& in) {
  using std::chrono::days;
  constexpr std::pair<std::string_view, std::chrono::seconds> kUnits[] = {
      {"SECOND", std::chrono::seconds(1)},
      {"MINUTE", std::chrono::minutes(1)},
      {"HOUR", std::chrono::hours(1)},
      {"DAY", days(1)},
      {"WEEK", days(7)},
      {"MONTH", days(30)}};
  for (const auto& [name, length] : kUnits) {
    if (in.Accept(name) || in.Accept(fmt::format("{}S", name))) return length;
  }
  return std::chrono::seconds(1);
}

// `what` names the time in an error.
int32_t ParseSeconds(TokenStream& in, std::string_view what) {
  // Keeps "0.7 MINUTES" from falling a hair short of 42 seconds.
  constexpr double kRoundingSlack = 1e-6;
  in.Accept("=");
  const Token token = in.Take();
  double count = 0;
  if (token.kind != Token::Kind::kNumber || !absl::SimpleAtod(std::string(token.text), &count) ||
      count < 0) {
    in.Fail(token, "expected a length of time");
  }
  const double seconds = count * static_cast<double>(ParseUnit(in).count()) + kRoundingSlack;
  if (seconds >= INT32_MAX + 1.0)
    in.Fail(token, fmt::format("{} is at most 2147483647 seconds", what));
  return static_cast<int32_t>(seconds);
}

// Parses what follows CHANGE_STREAM, and returns 0 for OFF.
int32_t ParseRetention(TokenStream& in) {
  if (in.Accept("OFF") || in.Accept("= OFF")) return 0;
  const Token token = in.Peek();
  const int32_t seconds = ParseSeconds(in, "the time that changes are kept");
  if (seconds == 0) in.Fail(token, "changes are kept for a second or more: say OFF for no stream");
  return seconds;
}

bool AcceptFamilyOption(TokenStream& in, FamilyOptions& options) {
  const Token name = in.Peek();
  if (in.Accept("MAX_VERSIONS") || in.Accept("REVS")) {
    in.SetOnce(options.max_versions, name, ParseAssignedNumber(in));
  } else if (in.Accept("TTL")) {
    in.SetOnce(options.ttl_seconds, name, ParseSeconds(in, "a TTL"));
  } else if (in.Accept("TIME_ORDER")) {
    const bool descending = in.Accept("DESC");
    if (!descending && !in.Accept("ASC")) in.FailExpecting("ASC or DESC");
    in.SetOnce(options.oldest_first, name, descending);
  } else if (in.Accept("COUNTER")) {
    in.SetOnce(options.counter, name, in.AcceptBool().value_or(true));
  } else {
    return false;
  }
  return true;
}

// Parses what follows GC AFTER.
GcRule ParseGcRule(TokenStream& in) {
  const Token token = in.Peek();
  const int64_t count = in.Unsigned(INT64_MAX);
  std::chrono::microseconds unit(1);
  if (in.Accept("MILLISECOND") || in.Accept("MILLISECONDS")) {
    unit = std::chrono::milliseconds(1);
  } else if (!in.Accept("MICROSECOND") && !in.Accept("MICROSECONDS")) {
    unit = ParseUnit(in);
  }
  if (count > INT64_MAX / unit.count()) in.Fail(token, "this age is too great");
  return {in.Accept("KEEP") ? static_cast<int32_t>(in.Unsigned()) : 0, count * unit.count()};
}

// Takes an option that a family has of its own, and never from a default, if one comes next.
bool AcceptOwnOption(TokenStream& in, FamilyDefinition& family) {
  const Token name = in.Peek();
  if (in.Accept("GC")) {
    if (!family.gc_rules) family.gc_rules.emplace();
    if (in.Accept("OFF")) return true;
    if (!in.Accept("AFTER")) in.FailExpecting("AFTER or OFF");
    family.gc_rules->push_back(ParseGcRule(in));
    return true;
  }
  if (!in.Accept("AGGREGATE")) return false;
  for (const auto& [word, function] : kAggregateNames) {
    if (!in.Accept(word)) continue;
    in.SetOnce(family.aggregate, name, function);
    return true;
  }
  in.FailExpecting("SUM, MIN or MAX");
}

Granularity ParseGranularity(TokenStream& in) {
  for (const auto& [word, granularity] : kGranularityNames) {
    if (in.Accept(word)) return granularity;
  }
  in.FailExpecting("MILLISECONDS, MICROSECONDS or NANOSECONDS");
}

// Parses what follows DELETION_PROTECTION.
bool ParseOnOrOff(TokenStream& in) {
  if (in.Accept("ON")) return true;
  if (!in.Accept("OFF")) in.FailExpecting("ON or OFF");
  return false;
}

bool AcceptGroupOption(TokenStream& in, GroupOptions& options) {
  if (in.Accept("IN_MEMORY")) {
    options.in_memory = in.AcceptBool().value_or(true);
  } else if (in.Accept("BLOCKSIZE")) {
    options.block_size = ParseAssignedNumber(in);
  } else if (in.Accept("REPLICATION")) {
    const int32_t copies = ParseAssignedNumber(in);
    if (copies > INT16_MAX) throw Error(Code::kBadCommand, "REPLICATION is at most 32767");
    options.replication = static_cast<int16_t>(copies);
  } else if (in.Accept("COMPRESSOR")) {
    options.compressor = ParseAssignedHint(in);
  } else if (in.Accept("BLOOMFILTER")) {
    options.bloom_filter = ParseAssignedHint(in);
  } else {
    return false;
  }
  return true;
}

std::vector<std::string> ParseFamilyNames(TokenStream& in) {
  std::vector<std::string> names;
  in.Expect("(");
  do {
    names.push_back(ParseFamilyName(in));
  } while (in.Accept(","));
  in.Expect(")");
  return names;
}

// Colonnade would not enforce these, so it does not take them.
void RefuseOtherConstraints(TokenStream& in) {
  for (const std::string_view phrase :
       {"FOREIGN KEY", "REFERENCES", "CHECK (", "DEFAULT", "AUTOINCREMENT", "AUTO_INCREMENT",
        "GENERATED", "COLLATE"}) {
    if (!in.Sees(phrase)) continue;
    in.Fail(in.Peek(),
            fmt::format("Colonnade's SQL has no {}", phrase.substr(0, phrase.find(" ("))),
            Code::kNotImplemented);
  }
}

// Takes PRIMARY KEY or UNIQUE, if one comes next. `columns` parses what it is of. Only a new table,
// which `table` then is, may have them. `name` is what CONSTRAINT has called it.
template <class Columns>
bool AcceptKey(TokenStream& in, DefinedSchema* table, Columns columns,
               const std::string& name = {}) {
  const Token first = in.Peek();
  const bool is_primary = in.Accept("PRIMARY KEY");
  if (!is_primary && !in.Accept("UNIQUE")) return false;
  if (table == nullptr) in.Fail(first, "only CREATE TABLE takes a key: use CREATE UNIQUE INDEX");
  if (is_primary && !table->primary_key.empty()) in.Fail(first, "a table has one primary key");
  if (is_primary) {
    table->primary_key = columns();
  } else {
    table->unique.push_back({name, columns()});
  }
  return true;
}

FamilyDefinition ParseColumnDefinition(TokenStream& in, DefinedSchema* table) {
  FamilyDefinition family{ParseNewFamilyName(in)};
  family.type = in.AcceptType().value_or(DataType());
  while (true) {
    if (in.Accept("NOT NULL")) {
      family.not_null = true;
    } else if (!in.Accept("NULL") && !AcceptFamilyOption(in, family.options) &&
               !AcceptOwnOption(in, family) &&
               !AcceptKey(in, table, [&family] { return std::vector{family.name}; })) {
      RefuseOtherConstraints(in);
      return family;
    }
  }
}

// Takes a constraint that stands by itself among the definitions, if one comes next.
bool AcceptTableConstraint(TokenStream& in, DefinedSchema* table) {
  std::string name;
  if (in.Sees("CONSTRAINT") && (in.Sees("PRIMARY KEY", 2) || in.Sees("UNIQUE (", 2) ||
                                in.Sees("FOREIGN KEY", 2) || in.Sees("CHECK (", 2))) {
    in.Take();
    name = in.Name("a name for the constraint");
  }
  if (in.Sees("FOREIGN KEY") || in.Sees("CHECK (")) RefuseOtherConstraints(in);
  return (in.Sees("PRIMARY KEY (") || in.Sees("UNIQUE (")) &&
         AcceptKey(in, table, [&in] { return ParseFamilyNames(in); }, name);
}

// Whether INDEX comes next as a keyword, and not as the name of a column with a type.
bool SeesTermIndex(TokenStream& in, bool is_typed) {
  return in.Sees("INDEX") && in.SeesName(1) && !(is_typed && TypeKindNamed(in.Peek(1).text));
}

Definition ParseDefinition(TokenStream& in, DefinedSchema* table, bool is_typed) {
  if (in.Accept("ACCESS GROUP")) {
    GroupDefinition definition{{in.Name("an access group")}};
    if (!in.Accept("( )")) definition.families = ParseFamilyNames(in);
    AccessGroup& group = definition.group;
    while (AcceptGroupOption(in, group.options) || AcceptFamilyOption(in, group.defaults)) continue;
    return definition;
  }
  if (in.Accept("QUALIFIER INDEX")) return TermIndexDefinition{ParseFamilyName(in), true};
  if (SeesTermIndex(in, is_typed) && in.Accept("INDEX"))
    return TermIndexDefinition{ParseFamilyName(in), false};
  return ParseColumnDefinition(in, table);
}

// Keys go to `table`, if it is given.
std::vector<Definition> ParseDefinitions(TokenStream& in, DefinedSchema* table = nullptr) {
  std::vector<Definition> definitions;
  bool is_typed = false;
  in.Expect("(");
  do {
    if (AcceptTableConstraint(in, table)) continue;
    const auto* const family = std::get_if<FamilyDefinition>(
        &definitions.emplace_back(ParseDefinition(in, table, is_typed)));
    is_typed |= family != nullptr && family->type != DataType();
  } while (in.Accept(","));
  if (!in.Accept(")")) in.FailExpecting("a type, an option, ',' or ')'");
  return definitions;
}

Schema ParseTableOptions(TokenStream& in) {
  Schema schema;
  std::optional<int32_t> interval;
  std::optional<int32_t> retention;
  std::optional<Granularity> granularity;
  std::optional<bool> protection;
  for (;;) {
    const Token name = in.Peek();
    if (in.Accept("GROUP_COMMIT_INTERVAL")) {
      in.SetOnce(interval, name, ParseAssignedNumber(in));
    } else if (in.Accept("CHANGE_STREAM")) {
      in.SetOnce(retention, name, ParseRetention(in));
    } else if (in.Accept("GRANULARITY")) {
      in.SetOnce(granularity, name, ParseGranularity(in));
    } else if (in.Accept("DELETION_PROTECTION")) {
      in.SetOnce(protection, name, ParseOnOrOff(in));
    } else if (!AcceptGroupOption(in, schema.group_defaults) &&
               !AcceptFamilyOption(in, schema.family_defaults)) {
      schema.group_commit_interval_ms = interval.value_or(0);
      schema.change_stream_seconds = retention.value_or(0);
      schema.granularity = granularity.value_or(Granularity::kNanoseconds);
      schema.deletion_protection = protection.value_or(false);
      return schema;
    }
  }
}

// Parses what follows ALTER COLUMN.
FamilyDefinition ParseNewType(TokenStream& in) {
  FamilyDefinition column{ParseFamilyName(in)};
  if (!in.Accept("SET DATA TYPE")) in.Expect("TYPE");
  const std::optional<DataType> type = in.AcceptType();
  if (!type) in.FailExpecting("a type, such as INTEGER, DOUBLE, TEXT or DATE");
  column.type = *type;
  return column;
}

bool AcceptChanges(TokenStream& in, std::vector<SchemaChange>& changes) {
  const auto drop_indexes = [&](bool of_qualifiers) {
    for (std::string& family : ParseFamilyNames(in)) {
      changes.emplace_back(DropTermIndex{{std::move(family), of_qualifiers}});
    }
  };
  if (in.Accept("ADD COLUMN") ||
      (in.SeesName(1) && TypeKindNamed(in.Peek(2).text) && in.Accept("ADD"))) {
    changes.emplace_back(AddDefinitions{{ParseColumnDefinition(in, nullptr)}});
  } else if (in.Accept("ALTER COLUMN") || in.Accept("ALTER")) {
    changes.emplace_back(ModifyDefinitions{{ParseNewType(in)}});
  } else if (in.Accept("DROP COLUMN")) {
    changes.emplace_back(DropFamily{ParseFamilyName(in)});
  } else if (in.Sees("TO", 3) && in.Accept("RENAME COLUMN")) {
    RenameFamily rename{ParseFamilyName(in)};
    in.Take();
    rename.new_name = ParseNewFamilyName(in);
    changes.emplace_back(std::move(rename));
  } else if (in.Accept("ADD")) {
    changes.emplace_back(AddDefinitions{ParseDefinitions(in)});
  } else if (in.Accept("MODIFY")) {
    changes.emplace_back(
        ModifyDefinitions{ParseDefinitions(in), in.dialect() == Dialect::kHypertable});
  } else if (in.Accept("DROP INDEX") || in.Accept("DROP VALUE INDEX")) {
    drop_indexes(false);
  } else if (in.Accept("DROP QUALIFIER INDEX")) {
    drop_indexes(true);
  } else if (in.Accept("DROP")) {
    for (std::string& name : ParseFamilyNames(in)) {
      changes.emplace_back(DropFamily{std::move(name)});
    }
  } else if (in.Accept("SET DELETION_PROTECTION")) {
    changes.emplace_back(SetDeletionProtection{ParseOnOrOff(in)});
  } else if (in.Accept("SET")) {
    if (!in.Accept("CHANGE_STREAM")) in.FailExpecting("CHANGE_STREAM or DELETION_PROTECTION");
    changes.emplace_back(SetChangeStream{ParseRetention(in)});
  } else if (in.Accept("RENAME")) {
    in.Expect("COLUMN FAMILY (");
    RenameFamily rename{ParseFamilyName(in)};
    in.Expect(",");
    rename.new_name = ParseNewFamilyName(in);
    in.Expect(")");
    changes.emplace_back(std::move(rename));
  } else {
    return false;
  }
  return true;
}

SchemaFile ParseSchemaFile(TokenStream& in) { return {in.String("a file name in quotes")}; }

}  // namespace

Statement ParseCreateTable(TokenStream& in) {
  const bool if_not_exists = in.Accept("IF NOT EXISTS");
  CreateTable create{.table = ParseTableName(in), .if_not_exists = if_not_exists};
  if (in.Accept("LIKE")) {
    create.schema = LikeTable{ParseTableName(in)};
  } else if (in.Accept("WITH")) {
    create.schema = ParseSchemaFile(in);
  } else {
    DefinedSchema& defined = std::get<DefinedSchema>(create.schema);
    defined.definitions = ParseDefinitions(in, &defined);
    defined.table_options = ParseTableOptions(in);
  }
  return create;
}

Statement ParseAlterTable(TokenStream& in) {
  std::string table = ParseTableName(in);
  if (in.Accept("WITH")) return AlterTable{std::move(table), ParseSchemaFile(in)};
  if (in.Accept("RENAME TO")) return RenameTable{std::move(table), ParseTableName(in)};
  std::vector<SchemaChange> changes;
  while (AcceptChanges(in, changes)) continue;
  if (changes.empty()) in.FailExpecting("ADD, ALTER, MODIFY, DROP, RENAME, SET or WITH");
  return AlterTable{std::move(table), std::move(changes)};
}

}  // namespace colonnade::hql
