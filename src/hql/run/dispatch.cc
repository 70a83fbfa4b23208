#include "hql/run/dispatch.h"

#include <fmt/core.h>

#include "formats/result_file.h"
#include "hql/parse/parser.h"
#include "hql/run/scan_of_select.h"
#include "io/data_file.h"
#include "model/text.h"
#include "sql/parse/parser.h"
#include "sql/run/run.h"

namespace colonnade::hql {
namespace {

// Returns nullopt if a table is given, and that is no typed table.
std::optional<Result> RunAsSql(const Execution& run, const std::optional<std::string>& table) {
  const auto [text, file] = sql::SplitOffFile(run.text);
  std::optional<SqlResult> ran = sql::Run(
      run.database,
      {text, run.options.parameters, run.session.current_namespace, table, run.options.stop});
  if (!ran) return std::nullopt;
  Result result{.format = {.dialect = run.session.dialect},
                .rows = std::move(ran->rows),
                .changed_rows = ran->changed_rows};
  if (!file) return result;
  return Result{.written =
                    formats::WriteResultFile(result, io::ResolveFile(*file, run.session.files),
                                             {.format = formats::FormatOfRowFile(*file)})};
}

// Whether a statement that HQL can read means the same to Hypertable.
bool KeepsToHypertable(const Statement& statement) {
  const auto* const select = std::get_if<Select>(&statement);
  return select == nullptr || (select->explain == Select::Explain::kNo && IsScan(*select));
}

// Runs a statement that is not HQL, and whose first table, if it names one, is not typed. If it is
// not SQL either, the language that has read more of it has the better error.
Result RunInstead(const Execution& run, const SyntaxError& as_hql,
                  const std::optional<std::string>& table) {
  const bool is_hypertable = run.session.dialect == Dialect::kHypertable;
  const bool is_of_families = table && run.database.TableExists(run.TablePath(*table));
  try {
    sql::Parse(sql::SplitOffFile(run.text).text, run.options.parameters);
  } catch (const SyntaxError& as_sql) {
    if (is_hypertable || is_of_families || as_sql.offset() <= as_hql.offset())
      throw SyntaxError(as_hql);
    throw;
  }
  if (is_hypertable && table) throw SyntaxError(as_hql);
  if (!is_of_families) return *RunAsSql(run, std::nullopt);
  throw SyntaxError(
      fmt::format("this SQL needs a typed table, and {} is a table of families; as HQL: {}",
                  Quoted(*table), as_hql.detail()),
      as_hql.offset());
}

}  // namespace

Result Dispatch(const Execution& run) {
  if (run.text.size() > kMaxStatementBytes) {
    throw Error(Code::kLimitExceeded, fmt::format("a statement has at most {} bytes, not {}",
                                                  kMaxStatementBytes, run.text.size()));
  }
  const std::optional<std::string> table = sql::FirstTableOf(run.text, run.options.parameters);
  const auto run_if_typed = [&] { return table ? RunAsSql(run, table) : std::nullopt; };
  const bool prefers_sql = run.session.dialect == Dialect::kSql;
  if (std::optional<Result> result = prefers_sql ? run_if_typed() : std::nullopt)
    return *std::move(result);

  std::optional<Statement> statement;
  std::optional<SyntaxError> failure;
  try {
    statement = Parse(run.text, run.options.parameters, run.session.dialect);
  } catch (const SyntaxError& error) {
    failure = error;
  }
  if (!prefers_sql && (failure || !KeepsToHypertable(*statement))) {
    if (std::optional<Result> result = run_if_typed()) return *std::move(result);
  }
  if (failure) return RunInstead(run, *failure, table);
  return std::visit([&run](const auto& parsed) { return Run(parsed, run); }, *statement);
}

}  // namespace colonnade::hql
