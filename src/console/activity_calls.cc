#include <chrono>

#include "api/metrics_source.h"
#include "console/api.h"

namespace colonnade::console {
namespace {

double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

Json DescribeQueries(Database& database) {
  Json queries = Json::array();
  for (const auto& [id, text, age, rows, owner] : database.Queries()) {
    queries.push_back({{"id", id},
                       {"text", Shown(text)},
                       {"seconds", Seconds(age)},
                       {"rows", rows},
                       {"owner", Shown(owner)}});
  }
  return queries;
}

// Returns the server's metrics. Without a server, the console is the database's only client in this
// process, and its own calls are all that there is to count.
std::string MetricsText(Api& api) {
  if (auto* const server = dynamic_cast<MetricsSource*>(api.database().get()))
    return server->MetricsText();
  const std::optional<ServerLoad> load = api.database()->Servers().Next()->load;
  return api.metrics().Text(load.value_or(ServerLoad()), /*connections=*/0);
}

Json Activity(Api& api) {
  Database& database = *api.database();
  const Health health = database.CheckHealth();
  Json activity{{"health", {{"level", health.level}, {"text", Shown(health.text)}}},
                {"has_server", dynamic_cast<MetricsSource*>(&database) != nullptr},
                {"queries", DescribeQueries(database)},
                {"metrics", nullptr}};
  try {
    activity["metrics"] = MetricsText(api);
  } catch (const Error& error) {
    if (error.code() != Code::kNotPermitted) throw;  // Any identity may see the rest.
  }
  return activity;
}

}  // namespace

void AddActivityCalls(Api& api) {
  api.AddGet("activity", [&api] { return Activity(api); });
  api.Add("activity/kill", [&api](const Json& request) {
    api.database()->KillQuery(request.at("query"));
    return Json::object();
  });
}

}  // namespace colonnade::console
