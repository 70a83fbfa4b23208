#include "hql/run/dispatch.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/time_text.h"
#include "hql/parse/parser.h"
#include "hql/run/output.h"
#include "hypertable/scans.h"
#include "sql/parse/parser.h"
#include "sql/run/run.h"

namespace colonnade::hql {
namespace {

// A statement as one language has read it, or why it could not.
template <class Tree>
struct Reading {
  std::optional<Tree> tree = {};
  std::optional<SyntaxError> failure = {};
};

Reading<Statement> ReadAsHql(const Execution& run) try {
  return {Parse(run.text, run.options.parameters, run.session.dialect)};
} catch (const SyntaxError& error) {
  return {.failure = error};
}

Reading<sql::Statement> ReadAsSql(const Execution& run) try {
  return {sql::Parse(run.text, run.options.parameters)};
} catch (const SyntaxError& error) {
  return {.failure = error};
}

Result RunHql(const Statement& statement, const Execution& run) {
  return std::visit([&run](const auto& parsed) { return Run(parsed, run); }, statement);
}

SqlCall CallOf(const Execution& run) {
  return {run.text, run.options.parameters, run.session.current_namespace, {}, run.options.stop};
}

// Returns the lines of a plan both as rows and as text.
Result ReportPlan(Rows plan) {
  Report report(plan.columns);
  for (const RowBatch& batch : plan.batches) {
    for (const Datum& line : batch.columns.front()) report.Add(std::string(line.bytes()), {line});
  }
  return std::move(report).Finish();
}

// Returns nullopt for an INSERT whose values are cells. `statement` is null if it is no query and
// has not been parsed, which a client then leaves to its server.
std::optional<Result> RunSql(const sql::Statement* statement, const Execution& run) {
  SqlCall call = CallOf(run);
  const auto* const query = std::get_if<sql::Retrieval>(statement);
  if (query == nullptr) {
    std::optional<Result> result = sql::Run(run.database, call);
    if (result) result->format.dialect = run.session.dialect;
    return result;
  }
  for (const std::string& text : query->times) {
    if (const auto time = formats::ParseTimeLiteral(text, Dialect::kSql).time)
      call.local_times[text] = *time;
  }
  if (query->explain != sql::Retrieval::Explain::kNo)
    return ReportPlan(*sql::Run(run.database, call, statement).value().rows);
  const Output output(query->format, query->file, run);
  return output.Deliver(sql::Run(run.database, call, statement).value());
}

// Whether a SELECT has something that SQL lacks.
bool NeedsScan(const Select& select) {
  const auto is_of_cells = [](const AnyTest& any) {
    return any.front().kind == Test::Kind::kCells || any.front().kind == Test::Kind::kValueRegexp;
  };
  return select.scan.return_deletes || select.scan.scan_and_filter_rows ||
         std::ranges::any_of(select.where, is_of_cells) || hypertable::IsIndexTable(select.table);
}

bool ReadsIndexTable(const sql::Statement& statement) {
  const auto& from = std::get<sql::Retrieval>(statement).query.selects.front().from;
  return from && from->table && hypertable::IsIndexTable(from->table->text);
}

Result QueryInSqlDialect(const Execution& run) {
  const Reading<sql::Statement> as_sql = ReadAsSql(run);
  if (as_sql.tree && !ReadsIndexTable(*as_sql.tree)) return RunSql(&*as_sql.tree, run).value();
  const Reading<Statement> as_hql = ReadAsHql(run);
  if (as_hql.tree && NeedsScan(std::get<Select>(*as_hql.tree))) return RunHql(*as_hql.tree, run);
  // The language that has read more of the statement has the better error.
  const bool is_hql =
      as_hql.failure && (as_sql.tree || as_hql.failure->offset() > as_sql.failure->offset());
  throw SyntaxError(is_hql ? *as_hql.failure : as_sql.failure.value());
}

Result RunInHypertableDialect(const Execution& run) {
  const Reading<Statement> as_hql = ReadAsHql(run);
  if (as_hql.tree) return RunHql(*as_hql.tree, run);
  const Reading<sql::Statement> as_sql = ReadAsSql(run);
  std::optional<Result> result = as_sql.tree ? RunSql(&*as_sql.tree, run) : std::nullopt;
  if (result) return *std::move(result);
  const bool is_sql = as_sql.failure && as_sql.failure->offset() > as_hql.failure->offset() &&
                      as_sql.failure->code() != Code::kHqlParseError;
  throw SyntaxError(is_sql ? *as_sql.failure : *as_hql.failure);
}

}  // namespace

Result Dispatch(const Execution& run) {
  if (run.text.size() > kMaxStatementBytes) {
    throw Error(Code::kLimitExceeded, fmt::format("a statement has at most {} bytes, not {}",
                                                  kMaxStatementBytes, run.text.size()));
  }
  const sql::Opening kind = sql::OpeningOf(run.text);
  if (kind != sql::Opening::kNoSql) {
    if (run.session.dialect == Dialect::kHypertable) return RunInHypertableDialect(run);
    if (kind == sql::Opening::kRetrieval) return QueryInSqlDialect(run);
    if (std::optional<Result> result = RunSql(nullptr, run)) return *std::move(result);
  }
  return RunHql(Parse(run.text, run.options.parameters, run.session.dialect), run);
}

}  // namespace colonnade::hql
