#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/database.h"
#include "colonnade/file_access.h"
#include "colonnade/rows.h"

#pragma GCC visibility push(default)

// HQL, the query language (docs/hql.md), on any Database.
namespace colonnade::hql {

inline constexpr size_t kMaxStatementBytes = size_t{64} << 20;

// An error that knows its place in a statement. It is kHqlParseError, unless SQL has found a name
// or a type to be wrong.
class SyntaxError : public Error {
 public:
  SyntaxError(std::string_view detail, size_t offset, Code code = Code::kHqlParseError)
      : Error(code, detail), offset_(offset) {}

  // In bytes from the start of the statement.
  size_t offset() const noexcept { return offset_; }

 private:
  size_t offset_;
};

// Whose rules a statement follows where the two differ (docs/hql.md).
enum class Dialect : uint8_t {
  kSql,         // Colonnade's own.
  kHypertable,  // Hypertable's, quirks included.
};

struct SessionOptions {
  // Where table names start. It is not checked until a statement uses it.
  std::string current_namespace = "/";
  // If false, USE fails with kBadNamespace.
  bool allow_use = true;
  FileAccess files = FileAccess::Unrestricted();
  // What LOAD DATA INFILE "-" reads: fills the buffer and returns the count, or 0 at the end. It
  // is called on another thread. Without it that statement is refused.
  std::function<size_t(std::span<char> buffer, std::stop_token stop)> standard_input = {};
  // SELECT writes times into files as integers rather than as local dates.
  bool nanosecond_timestamps = false;
  // Every SELECT is a row query unless it says CELLS. Otherwise one that Hypertable accepts keeps
  // Hypertable's meaning.
  bool select_rows = false;
  Dialect dialect = Dialect::kSql;
};

// How far a statement has come.
struct Progress {
  int64_t cells = 0;       // Written to a table or a file.
  int64_t cell_bytes = 0;  // Their keys and values.
  int64_t input_bytes = 0;
  int64_t input_size = 0;  // Of the file being loaded, or 0 if it is not known.
};

// The callbacks may run on any thread, one at a time, until Execute() returns.
struct ExecuteOptions {
  // One for each "?" of the statement, in order. They may hold any bytes, and are never read as
  // HQL.
  std::vector<Literal> parameters = {};
  // Ends the statement, and its result's cells, with kCancelled.
  std::stop_token stop = {};
  // If false, INSERT, DELETE and LOAD DATA hand back their writer, still holding the cells.
  bool flush = true;
  std::function<void(const Progress&)> on_progress = {};
  // Told of each line that a load skips.
  std::function<void(std::string_view)> on_warning = {};
  // Told of each cell of an INSERT or a DELETE that a read-only database refuses.
  std::function<void(const CellView&, Code)> on_refusal = {};
};

// How a statement asks for its cells to be shown, one a line.
struct CellFormat {
  char separator = '\t';
  bool escape = true;
  bool keys_only = false;
  bool timestamps = false;
  bool revisions = false;
  bool markers = false;      // Delete markers may be among the cells.
  bool nanoseconds = false;  // Times are integers rather than local dates.
  bool utc_offsets = false;  // Every local date ends in its offset from UTC.
  bool is_dump = false;      // The lines are those of DUMP TABLE, and so meant for LOAD DATA.
  // In kSql a separator within a field is escaped, and a date that occurs twice has its offset.
  Dialect dialect = Dialect::kHypertable;

  // Returns a timestamp or a revision as it is shown.
  std::string TimeText(Timestamp time) const;
  // Appends the cell's line and a newline.
  void Append(const CellView& cell, std::string& out) const;
  // The same for a line of fields, where a missing one is empty.
  void Append(const ResultLine& line, std::string& out) const;
};

// Names a field of a result's `records`, or some selected columns of its `cells`.
struct Heading {
  std::string name = {};
  bool is_number = false;       // A counter or a total.
  ColumnSelector columns = {};  // What it shows or totals, unless that is the row.
  Term::Kind kind = Term::Kind::kValue;
  std::shared_ptr<Table> table = {};
};

// At most one of `rows`, `lines`, `cells`, `records` and `writer` is set. A result may outlive its
// session.
struct Result {
  // Of a statement that prints text. A schema is one string, with newlines inside.
  std::optional<Stream<std::string>> lines = {};
  // Of SELECT and DUMP TABLE without a file. SHOW QUERIES lists the statement until this is gone.
  std::optional<Stream<CellView>> cells = {};
  // Likewise, of a SELECT with totals, GROUP BY or a join.
  std::optional<Stream<ResultLine>> records = {};
  CellFormat format = {};
  // Of `records`; and of `cells` if they can be shown a row a line, which is so in a row query that
  // asks for neither CELLS, times nor several versions.
  std::optional<std::vector<Heading>> headings = {};
  // Of a row query, once it has been read to its end.
  std::shared_ptr<const QuerySummary> summary = {};
  // See ExecuteOptions::flush.
  std::unique_ptr<Writer> writer = {};

  // The totals of a statement that wrote cells to a table or a file.
  std::optional<Progress> written = {};
  // Not empty if a load skipped bad lines, or a file has values that a load would take for missing.
  std::string warning = {};
  // For a shell to exit with. STATUS gives 1 with a warning, and 2 while writes fail.
  int exit_status = 0;

  // Of a query in SQL (docs/sql.md). SHOW QUERIES lists the statement until this is gone.
  std::optional<Rows> rows = {};
  // Of an INSERT, an UPDATE or a DELETE in SQL.
  std::optional<int64_t> changed_rows = {};
};

// Runs statements one after another, and remembers the current namespace. Cheap to make. Not
// thread-safe.
//
//   hql::Session session(Database::Open("data"));
//   session.Execute("CREATE TABLE pages (title)");
//   session.Execute("INSERT INTO pages VALUES ('/home', 'title', 'Welcome')");
//   hql::Result result = session.Execute("SELECT title FROM pages");
//   for (const CellView& cell : *result.cells) std::cout << cell.value << '\n';
class Session {
 public:
  explicit Session(std::shared_ptr<Database> database, SessionOptions options = {});

  // Runs one statement, which may end in ";". A syntax error is kHqlParseError, says where it is,
  // and leaves all as it was.
  Result Execute(std::string_view statement, const ExecuteOptions& options = {});

  // As the statement USE.
  void Use(std::string_view name);
  // An absolute path.
  const std::string& current_namespace() const { return options_.current_namespace; }

 private:
  std::shared_ptr<Database> database_;
  SessionOptions options_;
};

}  // namespace colonnade::hql

#pragma GCC visibility pop
