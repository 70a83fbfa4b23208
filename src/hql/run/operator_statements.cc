#include <fmt/format.h>

#include <chrono>

#include "colonnade/stages/transforming.h"
#include "formats/cells/escapes.h"
#include "hql/run/execution.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::hql {
namespace {

double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

std::string Describe(const ServerStatus& server) {
  if (!server.load) return fmt::format("{}\t{}\tno answer", server.name, server.host);
  const ServerLoad& load = *server.load;
  return fmt::format(
      "{}\t{}\tversion={}\tuptime={:.0f}s\tqueries={}\tsnapshots={}\tmemory={}M/{}M\tdisk={}M{}{}",
      server.name, server.host, load.version, Seconds(load.uptime), load.queries, load.snapshots,
      load.memory_used_bytes >> 20, load.memory_budget_bytes >> 20, load.disk_bytes >> 20,
      load.fault.empty() ? "" : "\tfault=" + load.fault,
      load.warning.empty() ? "" : "\twarning=" + load.warning);
}

}  // namespace

Result Run(const Status& /*statement*/, const Execution& run) {
  const Health health = run.database.CheckHealth();
  const char* const product =
      run.session.dialect == Dialect::kHypertable ? "Hypertable" : "Colonnade";
  if (health.level == Health::Level::kOk) return Lines({fmt::format("{} OK", product)});
  const char* const level = health.level == Health::Level::kWarning ? "WARNING" : "CRITICAL";
  Result result = Lines({fmt::format("{} {} - {}", product, level, health.text)});
  result.exit_status = static_cast<int>(health.level);
  return result;
}

Result Run(const SetReadOnly& statement, const Execution& run) {
  run.database.SetReadOnly(statement.read_only);
  return {};
}

Result Run(const ShowQueries& /*statement*/, const Execution& run) {
  std::vector<std::string> lines;
  for (const QueryStatus& query : run.database.Queries()) {
    lines.push_back(
        fmt::format("{}\t{:.1f}s\t{} rows\t", query.id, Seconds(query.age), query.rows));
    if (!query.owner.empty()) lines.back() += InQuotes(query.owner) + ": ";
    formats::AppendEscapedField(lines.back(), query.text, '\t');
  }
  return Lines(std::move(lines));
}

Result Run(const KillQuery& statement, const Execution& run) {
  run.database.KillQuery(statement.id);
  return {};
}

Result Run(const ShowServers& /*statement*/, const Execution& run) {
  return {.lines = Stream(stages::Transform(run.database.Servers().Release(), &Describe))};
}

Result Run(const StopServer& statement, const Execution& /*run*/) {
  throw Error(Code::kNotImplemented,
              fmt::format("a statement cannot stop the server {}: send it SIGTERM",
                          Quoted(statement.name)));
}

Result Run(const DoNothing& /*statement*/, const Execution& /*run*/) { return {}; }

}  // namespace colonnade::hql
