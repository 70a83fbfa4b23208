#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "formats/cells/escapes.h"
#include "hql/run/execution.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::hql {
namespace {

constexpr DataType kInteger{TypeKind::kInteger};
constexpr DataType kDouble{TypeKind::kDouble};

Datum TextOrNull(std::string_view text) { return text.empty() ? Datum() : Datum::OfBytes(text); }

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
  constexpr std::string_view kLevels[] = {"OK", "WARNING", "CRITICAL"};
  const std::string_view level = kLevels[std::min(static_cast<size_t>(health.level), size_t{2})];
  const std::string problem = health.level == Health::Level::kOk ? "" : health.text;
  Report report({{"status"}, {"problem"}});
  report.Add(fmt::format("{} {}{}{}", product, level, problem.empty() ? "" : " - ", problem),
             {Datum::OfBytes(level), TextOrNull(problem)});
  Result result = std::move(report).Finish();
  result.exit_status = static_cast<int>(health.level);
  return result;
}

Result Run(const SetReadOnly& statement, const Execution& run) {
  run.database.SetReadOnly(statement.read_only);
  return {};
}

Result Run(const ShowQueries& /*statement*/, const Execution& run) {
  Report report({{"id", kInteger}, {"seconds", kDouble}, {"rows", kInteger}, {"owner"}, {"query"}});
  for (const auto& [id, text, age, rows, owner] : run.database.Queries()) {
    std::string line = fmt::format("{}\t{:.1f}s\t{} rows\t", id, Seconds(age), rows);
    if (!owner.empty()) line += InQuotes(owner) + ": ";
    formats::AppendEscapedField(line, text, '\t');
    report.Add(std::move(line), {Datum::OfInteger(id), Datum::OfDouble(Seconds(age)),
                                 Datum::OfInteger(rows), TextOrNull(owner), Datum::OfBytes(text)});
  }
  return std::move(report).Finish();
}

Result Run(const KillQuery& statement, const Execution& run) {
  run.database.KillQuery(statement.id);
  return {};
}

Result Run(const ShowServers& /*statement*/, const Execution& run) {
  Report report({{"name"},
                 {"host"},
                 {"version"},
                 {"uptime_seconds", kDouble},
                 {"queries", kInteger},
                 {"snapshots", kInteger},
                 {"memory_bytes", kInteger},
                 {"memory_budget_bytes", kInteger},
                 {"disk_bytes", kInteger},
                 {"fault"},
                 {"warning"}});
  for (const ServerStatus& server : run.database.Servers()) {
    const ServerLoad load = server.load.value_or(ServerLoad{.fault = "no answer"});
    const auto count = [&](int64_t number) {
      return server.load ? Datum::OfInteger(number) : Datum();
    };
    report.Add(
        Describe(server),
        {Datum::OfBytes(server.name), Datum::OfBytes(server.host), TextOrNull(load.version),
         server.load ? Datum::OfDouble(Seconds(load.uptime)) : Datum(), count(load.queries),
         count(load.snapshots), count(load.memory_used_bytes), count(load.memory_budget_bytes),
         count(load.disk_bytes), TextOrNull(load.fault), TextOrNull(load.warning)});
  }
  return std::move(report).Finish();
}

Result Run(const StopServer& statement, const Execution& /*run*/) {
  throw Error(Code::kNotImplemented,
              fmt::format("a statement cannot stop the server {}: send it SIGTERM",
                          Quoted(statement.name)));
}

Result Run(const DoNothing& /*statement*/, const Execution& /*run*/) { return {}; }

}  // namespace colonnade::hql
