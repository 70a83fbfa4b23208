#include "sql/run/run.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "api/listing.h"
#include "exec/task.h"
#include "model/path.h"
#include "query/results.h"
#include "sql/bind/cells.h"
#include "sql/parse/parser.h"
#include "sql/run/statements.h"

namespace colonnade::sql {
namespace {

using Explain = Retrieval::Explain;

// A dict, a frame or a file would lose a column whose name repeats, so that gets a number.
std::vector<ResultColumn> ResultColumnsOf(std::span<const Output> outputs) {
  std::vector<ResultColumn> columns;
  for (const Output& output : outputs)
    columns.push_back({output.heading.empty() ? output.name : output.heading, output.column.type});
  std::set<std::string> taken;
  for (const ResultColumn& column : columns) taken.insert(column.name);
  if (taken.size() == columns.size()) return columns;
  std::map<std::string, int> repeats;
  for (ResultColumn& column : columns) {
    const auto [count, is_first] = repeats.try_emplace(column.name);
    if (is_first) continue;
    do {
      column.name = fmt::format("{}_{}", count->first, ++count->second);
    } while (!taken.insert(column.name).second);
  }
  return columns;
}

hql::Result Start(const BoundQuery& bound, query::Launch launch) {
  std::vector<query::Column> columns;
  for (const Output& output : bound.outputs) columns.push_back(output.column);
  hql::Result result{.summary = launch.context.summary};
  result.rows = {ResultColumnsOf(bound.outputs),
                 query::ReadRows(bound.plan, std::move(columns), std::move(launch))};
  return result;
}

hql::Result Start(const BoundCells& bound, query::Launch launch) {
  hql::Result result{
      .headings = bound.headings, .table = bound.table, .summary = launch.context.summary};
  result.cells = bound.query.Start(std::move(launch));
  return result;
}

std::vector<std::string> PlanOf(const BoundQuery& bound, const query::Context& context) {
  return bound.plan->Explain(context);
}
std::vector<std::string> PlanOf(const BoundCells& bound, const query::Context& context) {
  return bound.query.Explain(context);
}

// Reads a result to its end, and returns lines that tell of the work.
std::vector<std::string> Analyze(hql::Result result) {
  std::vector<std::string> lines;
  if (result.rows) {
    size_t rows = 0;
    for (const RowBatch& batch : result.rows->batches) rows += batch.size;
    lines.push_back(fmt::format("rows={}", rows));
  }
  while (result.cells && result.cells->Next() != nullptr) continue;
  const auto [seeks, entries, rows_fetched] = result.summary->counters;
  lines.push_back(fmt::format("seeks={} entries={} rows_fetched={}", seeks, entries, rows_fetched));
  return lines;
}

hql::Result Retrieve(const auto& bound, const Retrieval& retrieval, const Execution& run) {
  query::Launch launch{run.binder.NewContext(), run.query, /*loads_first_batch=*/true};
  launch.context.read.fill_cache = !retrieval.do_not_cache;
  if (retrieval.explain == Explain::kNo) return Start(bound, std::move(launch));
  std::vector<std::string> lines = PlanOf(bound, launch.context);
  if (retrieval.explain == Explain::kAnalyze)
    std::ranges::move(Analyze(Start(bound, std::move(launch))), std::back_inserter(lines));
  Listing plan({{"plan", {TypeKind::kText}}});
  for (const std::string& line : lines) plan.Add({Datum::OfBytes(line)});
  return {.rows = std::move(plan).Finish()};
}

hql::Result Execute(const Retrieval& retrieval, const Execution& run) {
  if (const std::optional<BoundCells> cells = BindCells(retrieval, run.binder))
    return Retrieve(*cells, retrieval, run);
  const BoundQuery rows = BindRetrieval(retrieval, run.binder);
  return Retrieve(WithColumnTypes(rows, run.binder, /*keeps_untyped=*/true), retrieval, run);
}

hql::Result Execute(const ShowSizes& /*statement*/, const Execution& run) {
  Listing tables(
      {{"name", {}}, {"estimated_rows", {TypeKind::kInteger}}, {"bytes", {TypeKind::kInteger}}});
  for (const NamespaceEntry& entry : run.database.List(run.current_namespace)) {
    ThrowIfStopped(run.query->stop());
    if (entry.is_namespace) continue;
    const std::shared_ptr<RowStore> store =
        run.database.OpenTable(JoinPath(run.current_namespace, entry.name))->OpenRowStore();
    tables.Add({Datum::OfBytes(entry.name), Datum::OfInteger(std::llround(store->EstimateRows())),
                Datum::OfInteger(store->EstimateBytes())});
  }
  return {.rows = std::move(tables).Finish()};
}

hql::Result Execute(const Truncate& truncate, const Execution& run) {
  run.binder.OpenTable(truncate.table).store->Truncate(run.query->stop());
  return {};
}

hql::Result Execute(const auto& change, const Execution& run) {
  return {.changed_rows = Run(change, run)};
}

bool InsertsCells(Database& database, const SqlCall& call) {
  const std::optional<std::string> name = TableOfBareInsert(call.statement, call.parameters);
  const std::optional<std::string> path =
      name ? FindTable(database, call.current_namespace, *name) : std::nullopt;
  return path && !database.OpenTable(*path)->OpenRowStore()->shape().is_typed();
}

}  // namespace

std::optional<hql::Result> Run(Database& database, const SqlCall& call, const Statement* parsed) {
  if (SqlServer* const server = database.sql_server()) return server->Run(call);
  if (parsed == nullptr) {
    if (InsertsCells(database, call)) return std::nullopt;
    const Statement statement = Parse(call.statement, call.parameters);
    return Run(database, call, &statement);
  }
  const auto query = std::make_shared<RunningQuery>(database, call.statement, call.stop);
  Binder binder(database, call, query->stop());
  const Execution run{database, call.current_namespace, binder, query};
  return std::visit([&run](const auto& statement) { return Execute(statement, run); }, *parsed);
}

}  // namespace colonnade::sql
