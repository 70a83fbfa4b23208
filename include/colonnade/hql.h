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
  // The caller shows `cells` that have `headings` as rows. So a row that has none of the selected
  // columns is among them too, as one cell without a family.
  bool select_rows = false;
  Dialect dialect = Dialect::kSql;
  // If false, BEGIN fails with kInvalidOperation. It is for a session that lasts one statement.
  bool allow_begin = true;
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

// Names some selected columns of a result's `cells`.
struct Heading {
  ColumnSelector columns = {};
  DataType type = {};  // Of the values, whose canonical texts the cells hold.
};

// At most one of `rows`, `cells` and `writer` is set. A result may outlive its session, and SHOW
// QUERIES lists a query until its result is gone.
struct Result {
  // Of a query (docs/sql.md), and of SHOW and its like.
  std::optional<Rows> rows = {};
  // Of SHOW and its like, as the shell prints them in the format tsv. A schema is one string, with
  // newlines inside.
  std::optional<Stream<std::string>> lines = {};
  // Of SELECT CELLS, DUMP TABLE, and a query that only lists columns of a table of families.
  std::optional<Stream<CellView>> cells = {};
  CellFormat format = {};
  // Of `cells` that can be shown a row a line, which is so unless the query asks for CELLS, times
  // or several versions. `table` is then the path of the table that they are from.
  std::optional<std::vector<Heading>> headings = {};
  std::string table = {};
  // Of a query, once it has been read to its end.
  std::shared_ptr<const QuerySummary> summary = {};
  // See ExecuteOptions::flush.
  std::unique_ptr<Writer> writer = {};

  // The totals of a statement that wrote cells to a table or a file.
  std::optional<Progress> written = {};
  // Of an INSERT, an UPDATE or a DELETE of rows.
  std::optional<int64_t> changed_rows = {};
  // Not empty if a load skipped bad lines, or a file has values that a load would take for missing.
  std::string warning = {};
  // For a shell to exit with. STATUS gives 1 with a warning, and 2 while writes fail.
  int exit_status = 0;
};

// Runs statements one after another, and remembers the current namespace and the transaction that
// BEGIN has started. That is rolled back if the session ends first. A session on a Transaction is
// within it from the start. Cheap to make. Not thread-safe.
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
  // The transaction that its statements are part of, or null if each commits by itself.
  const std::shared_ptr<Transaction>& transaction() const { return transaction_; }

 private:
  std::shared_ptr<Database> database_;
  std::shared_ptr<Transaction> transaction_;
  SessionOptions options_;
};

}  // namespace colonnade::hql

#pragma GCC visibility pop
