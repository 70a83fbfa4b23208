#include "sql/bind/binder.h"

#include <fmt/core.h>
#include <algorithm>
#include <chrono>
#include <filesystem>
#include "colonnade/hql.h"
#include "exec/task.h"
#include "formats/time_text.h"
#include "model/ordered_bytes.h"
#include "model/path.h"
#include "model/text.h"
#include "query/results.h"
#include "sql/bind/names.h"
#include "sql/parse/lexer.h"
#include "sql/parse/parser.h"

namespace colonnade::sql {
namespace {

constexpr size_t kMaxSelects = 1000;
// Each value of the longest INSERT is one.
constexpr size_t kMaxBoundNodes = 32'000'000;
// For a statement that reads no table, and so has only the rows that its text spells.
constexpr size_t kWorkspaceWithoutTables = size_t{32} << 20;

// Returns the names of the tables beside `path` that the caller may know of.
std::vector<std::string> TablesBeside(Database& database, std::string_view path) {
  std::vector<std::string> names;
  if (!database.NamespaceExists(ParentPath(path))) return names;
  for (NamespaceEntry& entry : database.List(ParentPath(path))) {
    if (!entry.is_namespace) names.push_back(std::move(entry.name));
  }
  return names;
}

int64_t MicrosNow() {
  return std::chrono::floor<std::chrono::microseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace

std::optional<std::string> FindTable(Database& database, std::string_view current_namespace,
                                     std::string_view name) {
  std::string path = JoinPath(current_namespace, name);
  if (database.TableExists(path)) return path;
  const std::vector<std::string> names = TablesBeside(database, path);
  const std::vector<size_t> found = Matching(names, BaseName(path));
  return found.size() == 1 ? std::optional(JoinPath(ParentPath(path), names[found[0]]))
                           : std::nullopt;
}

Binder::Nesting::Nesting(Binder& binder, std::string_view at, int levels)
    : binder_(binder), levels_(levels) {
  ThrowIfStopped(binder_.stop_);
  if (binder_.depth_ + levels_ > kMaxDepth + kLevelsPerQuery || ++binder_.nodes_ > kMaxBoundNodes) {
    binder_.Fail(Code::kLimitExceeded, at,
                 fmt::format("with its aliases and WITH written out, a statement nests at most {} "
                             "deep and has at most {} parts",
                             kMaxDepth, kMaxBoundNodes));
  }
  binder_.depth_ += levels_;
}

Binder::Binder(Database& database, const SqlCall& call, std::stop_token stop)
    : database_(database), call_(call), stop_(std::move(stop)), now_(MicrosNow()) {}

void Binder::Fail(Code code, std::string_view at, std::string_view problem) const {
  FailAt(call_.statement, at, problem, code);
}

void Binder::Rethrow(const Error& error, std::string_view at) const {
  if (error.code() == Code::kCancelled || dynamic_cast<const hql::SyntaxError*>(&error) != nullptr)
    throw;
  Fail(error.code(), at, error.detail());
}

const Binder::NamedTable& Binder::OpenTable(const Name& name) {
  if (const auto known = tables_.find(name.text); known != tables_.end()) return known->second;
  const std::string wanted = JoinPath(call_.current_namespace, name.text);
  std::optional<std::string> path = wanted;
  std::shared_ptr<Table> table;
  try {
    table = database_.OpenTable(wanted);  // On a cluster, to ask first would cost a round trip.
  } catch (const Error& error) {
    if (error.code() != Code::kTableNotFound) throw;
    path = FindTable(database_, call_.current_namespace, name.text);
    if (!path) {
      Fail(Code::kTableNotFound, name.source,
           fmt::format("{} is not a table{}", Quoted(wanted),
                       Suggestion(TablesBeside(database_, wanted), BaseName(wanted))));
    }
    table = database_.OpenTable(*path);
  }
  return tables_[name.text] = {*path, table, table->OpenRowStore()};
}

Timestamp Binder::LocalTime(const std::string& text, std::string_view at) const {
  if (const auto known = call_.local_times.find(text); known != call_.local_times.end())
    return known->second;
  const formats::ParsedTime parsed = formats::ParseTimeLiteral(text, hql::Dialect::kSql);
  if (parsed.time) return *parsed.time;
  Fail(Code::kHqlParseError, at,
       parsed.problem.empty() ? fmt::format("expected {}", formats::kFormOfTime)
                              : fmt::format("this time {}", parsed.problem));
}

std::string Binder::ScopeOfTokens(std::string_view part) const {
  std::string scope = Normalized(call_.statement, part, call_.parameters);
  for (const auto& [name, named] : tables_) AppendUint64(scope, named.store->id());
  return scope;
}

void Binder::CountSelect(std::string_view at) {
  if (++selects_ <= kMaxSelects) return;
  Fail(Code::kLimitExceeded, at,
       fmt::format("with its WITH written out, a statement has at most {} SELECTs", kMaxSelects));
}

query::Context Binder::NewContext() const {
  query::Context context = query::NewContext(
      slots_.count(), has_reads_ ? database_.TakeSnapshot() : nullptr, stop_,
      tables_.empty() ? Workspace{kWorkspaceWithoutTables, std::filesystem::temp_directory_path()}
                      : tables_.begin()->second.store->workspace());
  // However many stages there are, together they take no more than two would.
  context.workspace.memory_bytes =
      context.workspace.memory_bytes * 2 / std::max<size_t>(gathering_stages_, 2);
  return context;
}

}  // namespace colonnade::sql
