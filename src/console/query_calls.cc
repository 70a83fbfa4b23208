#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <mutex>

#include "colonnade/hql.h"
#include "console/api.h"
#include "console/registry.h"
#include "console/result_events.h"
#include "exec/task.h"
#include "script/completion.h"
#include "script/script_reader.h"

namespace colonnade::console {
namespace {

using script::Step;

// Returns the statements of a script. It throws before any has run if the script has one of the
// shell's commands.
std::vector<std::string> StatementsOf(const std::string& text) {
  script::ScriptReader reader(/*is_sql=*/true);
  std::vector<std::string> statements;
  const auto add = [&statements](Step step) {
    if (step.kind != Step::Kind::kStatement && step.kind != Step::Kind::kHelp) {
      throw Error(Code::kSyntaxError,
                  "quit, exit, source, system, pause and print are commands of the shell, which "
                  "the console does not have");
    }
    statements.push_back(step.kind == Step::Kind::kHelp ? "HELP " + step.text
                                                        : std::move(step.text));
  };
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    for (Step& step : reader.Feed({line.data(), line.size()})) add(std::move(step));
  }
  if (std::optional<Step> last = reader.Finish()) add(*std::move(last));
  return statements;
}

// Returns the event that says in which statement a failure is, and where if that is known.
Json FailedEvent(std::string_view statement, const Error& error) {
  constexpr size_t kContextBytes = 200;
  const auto* const syntax = dynamic_cast<const hql::SyntaxError*>(&error);
  const size_t offset = syntax != nullptr ? std::min(syntax->offset(), statement.size()) : 0;
  size_t start = offset - std::min(offset, kContextBytes);
  while (start < offset && (statement[start] & 0xc0) == 0x80) ++start;  // Inside a character.
  return {{"kind", "failed"},
          {"before", (start == 0 ? "" : "…") + Shown(statement.substr(start, offset - start))},
          {"after", Shown(statement.substr(offset), kContextBytes)},
          {"has_place", syntax != nullptr}};
}

// The session of one page, with its namespace and its transaction. Thread-safe.
class PageSession {
 public:
  PageSession(const std::shared_ptr<Database>& database,
              std::shared_ptr<server::Metrics::Method> statements)
      : statements_(std::move(statements)),
        session_(
            database,
            {.files = FileAccess::None("in the console, use the page Import or the button CSV"),
             .select_rows = true}) {}

  // Runs the statements up to the first that fails. It sends the rows of the last one.
  void RunScript(const std::vector<std::string>& statements, Job& job) {
    for (const std::string& statement : statements) {
      try {
        hql::Result result = Execute(statement, job);
        job.Send(Finish(statement, result, &statement == &statements.back(), job));
      } catch (const Error& error) {
        job.Send(FailedEvent(statement, error));
        throw;
      }
    }
  }

  // Starts a statement, and tells the page how it has left the session.
  hql::Result Execute(const std::string& statement, Job& job) {
    // A job that waits for another's statement can be cancelled too.
    std::unique_lock lock(mutex_, std::defer_lock);
    do {
      ThrowIfStopped(job.stop());
    } while (!lock.try_lock_for(std::chrono::milliseconds(50)));
    const absl::Cleanup tell = [&] {
      job.Send({{"kind", "session"},
                {"namespace", Shown(session_.current_namespace())},
                {"in_transaction", session_.transaction() != nullptr}});
    };
    return Counted(*statements_, [&] { return session_.Execute(statement, {.stop = job.stop()}); });
  }

 private:
  // Reads a result to its end, and returns the event that sums it up.
  static Json Finish(const std::string& statement, hql::Result& result, bool is_shown, Job& job) {
    Json event{{"kind", "done"}, {"statement", Shown(statement, 200)}};
    // One column of text, such as a plan or a schema, is better shown as it is than in a grid.
    if (result.lines && (!result.rows || result.rows->columns.size() == 1)) {
      event["is_plan"] = result.rows && result.rows->columns.front().name == "plan";
      event["lines"] = Json::array();
      for (const std::string& line : *result.lines)
        event["lines"].push_back(Shown(line, 10 * kFullWidth));
    } else if (result.rows || result.cells) {
      if (is_shown) job.Send({{"kind", "query"}, {"statement", statement}});
      event["rows"] = is_shown ? SendRows(result, job) : CountRows(result);
    }
    if (result.changed_rows) event["changed_rows"] = *result.changed_rows;
    if (result.written) event["written_cells"] = result.written->cells;
    if (!result.warning.empty()) event["warning"] = Shown(result.warning);
    if (result.summary && result.summary->next_page)
      event["next_page"] = *result.summary->next_page;
    return event;
  }

  const std::shared_ptr<server::Metrics::Method> statements_;
  std::timed_mutex mutex_;  // A result may be read without it.
  hql::Session session_;
};

}  // namespace

void AddQueryCalls(Api& api) {
  constexpr size_t kMaxSessions = 64;
  const auto sessions = std::make_shared<Registry<PageSession>>(
      kMaxSessions,
      "this page's session has ended, which has rolled back any transaction of it: the next "
      "statement starts a new one");
  const auto statements = std::make_shared<server::Metrics::Method>(api.metrics(), "statement");

  api.Add("session/open", [&api, sessions, statements](const Json& /*request*/) {
    return Json{
        {"session", sessions->Add(std::make_shared<PageSession>(api.database(), statements))}};
  });
  api.Add("session/close", [sessions](const Json& request) {
    sessions->Remove(request.at("session"));
    return Json::object();
  });
  api.Add("session/run", [&api, sessions](const Json& request) {
    std::vector<std::string> script = StatementsOf(request.at("text"));
    if (request.value("explain", false)) {
      for (std::string& statement : script) {
        if (!absl::StartsWithIgnoreCase(statement, "USE ")) statement.insert(0, "EXPLAIN ANALYZE ");
      }
    }
    return api.Start([session = sessions->Get(request.at("session")),
                      script = std::move(script)](Job& job) { session->RunScript(script, job); });
  });
  api.Add("session/csv", [&api, sessions](const Json& request) {
    return api.Start([session = sessions->Get(request.at("session")),
                      query = request.at("statement").get<std::string>()](Job& job) {
      hql::Result result = session->Execute(query, job);
      if (!result.rows && !result.cells)
        throw Error(Code::kInvalidArgument, "the statement has no rows to export");
      SendCsv(result, job);
    });
  });
  api.Add("complete", [&api](const Json& request) {
    const std::string before = request.at("before");
    const std::string after = request.at("after");
    return Json{
        {"typed", script::LastWord(before)},
        {"words", script::Completions(*api.database(), request.at("namespace"), before, after)}};
  });
}

}  // namespace colonnade::console
