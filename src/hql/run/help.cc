#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "hql/run/execution.h"

namespace colonnade::hql {
namespace {

struct Topic {
  std::string_view name;
  std::string_view summary;
  const char* text;
};

constexpr Topic kTopics[] = {
    {"CREATE NAMESPACE", "makes a namespace", "CREATE NAMESPACE name [IF NOT EXISTS]"},
    {"DROP NAMESPACE", "removes an empty namespace", "DROP NAMESPACE [IF EXISTS] name"},
    {"USE", "changes the current namespace", "USE name\n\nA name that starts with / is absolute."},
    {"GET LISTING", "lists the current namespace", "GET LISTING"},
    {"SHOW TABLES", "lists its tables", "SHOW TABLES [WITH SIZES]"},
    {"EXISTS TABLE", "prints true or false", "EXISTS TABLE name"},
    {"CREATE TABLE", "makes a table",
     R"(CREATE TABLE [IF NOT EXISTS] name (column type [NOT NULL] [PRIMARY KEY] [UNIQUE], ...
    [, PRIMARY KEY (column, ...)] [, UNIQUE (column, ...)]) [option ...]
CREATE TABLE name AS SELECT ...

type  TEXT | BYTES | INTEGER | DOUBLE | DECIMAL(p, s) | BOOLEAN | DATE | TIMESTAMP | TIMESTAMPTZ

Without types it is a table of families:

CREATE TABLE name (definition, ...) [option ...]
CREATE TABLE name LIKE other
CREATE TABLE name WITH "schema.xml"

definition     family [family-option ...]
               ACCESS GROUP name (family, ...) [option ...]
               [QUALIFIER] INDEX family
family-option  MAX_VERSIONS n | TTL n [DAYS ...] | TIME_ORDER ASC|DESC | COUNTER
option         family-option | IN_MEMORY | BLOCKSIZE n | COMPRESSOR "c" | BLOOMFILTER "b"
               CHANGE_STREAM n DAYS | GRANULARITY MILLISECONDS | DELETION_PROTECTION ON

A family also takes GC AFTER n [DAYS ...] [KEEP n], and AGGREGATE SUM|MIN|MAX.

CREATE TABLE pages (title MAX_VERSIONS 1, views COUNTER, INDEX title);)"},
    {"ALTER TABLE", "changes a schema", R"(ALTER TABLE name change ...
ALTER TABLE name WITH "schema.xml"

change  ADD COLUMN column type | DROP COLUMN column | RENAME COLUMN old TO new
        ALTER COLUMN column TYPE type | SET CHANGE_STREAM (n DAYS | OFF)
        SET DELETION_PROTECTION (ON | OFF)
        ADD (definition, ...) | MODIFY (definition, ...) | DROP (family, ...)
        DROP [VALUE | QUALIFIER] INDEX (family, ...) | RENAME COLUMN FAMILY (old, new))"},
    {"RENAME TABLE", "renames or moves a table", "RENAME TABLE name TO new_name"},
    {"DROP TABLE", "removes a table and its data", "DROP TABLE [IF EXISTS] name"},
    {"DESCRIBE TABLE", "lists the columns, or prints families as XML",
     "DESCRIBE TABLE [WITH IDS] name"},
    {"SHOW CREATE TABLE", "prints a schema as HQL", "SHOW CREATE TABLE name"},
    {"INSERT", "adds rows, or writes cells",
     R"(INSERT INTO name [(column, ...)] (VALUES (value, ...), ... | SELECT ...)
    [ON CONFLICT [(column, ...)] (DO NOTHING | DO UPDATE SET column = value, ...)] [IN BATCHES]
INSERT [CELLS] INTO name VALUES ([time,] row, "family[:qualifier]", value), ...

INSERT INTO pages VALUES ("/home", "title", "Welcome"), ("/home", "views", "+1");)"},
    {"UPDATE", "changes rows",
     "UPDATE name SET column = value, ... [WHERE condition] [IN BATCHES]"},
    {"TRUNCATE", "empties a table", "TRUNCATE name"},
    {"DELETE", "deletes rows, families or columns",
     R"(DELETE FROM name [WHERE condition] [IN BATCHES]
DELETE * FROM name WHERE ROW = "row" [TIMESTAMP time]
DELETE column, ... FROM name WHERE ROW = "row" [TIMESTAMP time | VERSION time])"},
    {"SELECT", "queries tables",
     R"([WITH name AS (query), ...] SELECT [DISTINCT] expression [AS name], ... [FROM tables and joins]
    [WHERE condition] [GROUP BY expression, ...] [HAVING condition] [UNION [ALL] SELECT ...]
    [ORDER BY expression [NUMERIC] [DESC] [NULLS FIRST | LAST], ...] [option ...]

table   name | CELLS(name [, 'family']) | (query)
column  [table.]name | family:qualifier | ROW | WRITETIME(column)
test    those of SQL | column =^ 'prefix' | column =$ 'suffix' | column =~ /regexp/
        EXISTS(column) | TIMESTAMP >= '2020-01-31 12:00'
option  LIMIT n | OFFSET n | AFTER 'token' | BEFORE 'token' | INTO FILE 'name'

SELECT title FROM pages WHERE views > 100 AND NOT ROW =^ '/old' ORDER BY views DESC LIMIT 10;)"},
    {"SELECT CELLS", "reads cells, with their versions",
     R"(SELECT CELLS (* | column, ...) FROM name [WHERE test AND ...] [option ...]

column  family | family:qualifier | family:^prefix | family:/regexp/
test    ["a" <=] ROW < "b" | ROW = "a" | ROW =^ "prefix" | (ROW = "a" OR ROW = "b")
        CELL = "row","column" | TIMESTAMP >= "2020-01-31 12:00"
        ROW REGEXP "r" | VALUE REGEXP "r"
        column = "v" | column =^ "prefix" | column =~ /regexp/ | EXISTS(family:qualifier)
option  MAX_VERSIONS n | LIMIT n | OFFSET n | CELL_LIMIT n | CELL_OFFSET n
        CELL_LIMIT_PER_FAMILY n | KEYS_ONLY | RETURN_DELETES | SCAN_AND_FILTER_ROWS | NO_CACHE
        DISPLAY_TIMESTAMPS | DISPLAY_REVISIONS | NO_ESCAPE | FS = ',' | INTO FILE "name")"},
    {"BEGIN", "starts a transaction",
     "BEGIN [TRANSACTION]\n\nThe statements up to COMMIT read one snapshot, and write all or "
     "nothing."},
    {"COMMIT", "ends it, and stores its writes",
     "COMMIT\n\nIt fails with a conflict if what the transaction read has been written since."},
    {"ROLLBACK", "ends it, and drops them", "ROLLBACK"},
    {"EXPLAIN", "shows how a query would run",
     "EXPLAIN [ANALYZE] SELECT ...\n\nANALYZE also runs it, and counts its work."},
    {"DUMP TABLE", "writes a table in the form that LOAD DATA reads",
     R"(DUMP TABLE name [COLUMNS column, ...] [WHERE test AND ...] [option ...]

test    TIMESTAMP >= "2020-01-31" | ROW REGEXP "r" | VALUE REGEXP "r"
option  MAX_VERSIONS n | NO_TIMESTAMPS | LIVE | FS = ',' | INTO FILE "name[.gz]")"},
    {"LOAD DATA INFILE", "loads a file of tab-separated text",
     R"(LOAD DATA INFILE [option ...] "file" INTO (TABLE name | FILE "name")

A line is a cell, "[timestamp] row column value", or a row beneath a header such as
"#id title author:name". The file may be gzip, and "-" is standard input.

option  ROW_KEY_COLUMN = field [+ field ...] | TIMESTAMP_COLUMN = field | HEADER_FILE = "file"
        ROW_UNIQUIFY_CHARS = n | DUPLICATE_KEY_COLUMNS | IGNORE_UNKNOWN_COLUMNS
        IGNORE_BAD_LINES | SINGLE_CELL_FORMAT | NO_ESCAPE | FS = ',')"},
    {"CREATE INDEX", "builds an index",
     R"(CREATE [UNIQUE] INDEX name ON table ([column [NUMERIC], ...]) [ORDER BY column [NUMERIC] [DESC], ...]
    [INCLUDE (column, ...)]
CREATE SUFFIX INDEX name ON table (column))"},
    {"DROP INDEX", "removes one", "DROP INDEX [IF EXISTS] name [ON table]"},
    {"SHOW INDICES", "lists a table's indexes", "SHOW INDICES table"},
    {"VERIFY INDICES", "compares them with the table", "VERIFY INDICES table"},
    {"REBUILD INDICES", "refills a table's indexes", "REBUILD [VALUE | QUALIFIER] INDICES name"},
    {"COMPACT", "frees the space of dead data",
     "COMPACT [TYPE = MINOR | MERGING | MAJOR] (TABLE name | RANGES ALL)"},
    {"SHOW QUERIES", "lists running statements and scanners",
     "SHOW QUERIES\n\nPrints the id, age, rows so far and text of each."},
    {"KILL QUERY", "stops one of them", "KILL QUERY id"},
    {"SHOW SERVERS", "prints each server's load", "SHOW SERVERS"},
    {"STATUS", "checks that the database answers", "STATUS"},
    {"SET", "refuses or allows writes of cells", "SET READONLY = TRUE | FALSE"},
};

}  // namespace

Result Run(const Help& statement, const Execution& /*run*/) {
  std::vector<std::string> lines;
  for (const Topic& topic : kTopics) {
    if (statement.topic.empty() || !topic.name.starts_with(statement.topic)) continue;
    if (!lines.empty()) lines.emplace_back();
    for (const absl::string_view line : absl::StrSplit(topic.text, '\n')) lines.emplace_back(line);
  }
  if (!lines.empty()) return Lines(std::move(lines));
  lines.emplace_back("HELP and a statement's name shows its form. The statements are:");
  for (const Topic& topic : kTopics) {
    lines.push_back(fmt::format("  {:<19}{}", topic.name, topic.summary));
  }
  return Lines(std::move(lines));
}

}  // namespace colonnade::hql
