#include "sql/bind/binder.h"

#include <fmt/core.h>
#include <algorithm>
#include <chrono>
#include <filesystem>
#include "colonnade/hql.h"
#include "exec/task.h"
#include "model/path.h"
#include "model/text.h"
#include "sql/bind/names.h"
#include "sql/parse/lexer.h"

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

Binder::Binder(Database& database, std::string_view current_namespace, std::string_view statement,
               std::stop_token stop)
    : database_(database),
      current_namespace_(current_namespace),
      statement_(statement),
      stop_(std::move(stop)),
      now_(MicrosNow()) {}

void Binder::Fail(Code code, std::string_view at, std::string_view problem) const {
  FailAt(statement_, at, problem, code);
}

void Binder::Rethrow(const Error& error, std::string_view at) const {
  if (error.code() == Code::kCancelled || dynamic_cast<const hql::SyntaxError*>(&error) != nullptr)
    throw;
  Fail(error.code(), at, error.detail());
}

std::shared_ptr<RowStore> Binder::OpenTable(const Name& name) {
  if (const auto known = tables_.find(name.text); known != tables_.end()) return known->second;
  const std::optional<std::string> path = FindTable(database_, current_namespace_, name.text);
  if (!path) {
    const std::string wanted = JoinPath(current_namespace_, name.text);
    Fail(Code::kTableNotFound, name.source,
         fmt::format("{} is not a table{}", Quoted(wanted),
                     Suggestion(TablesBeside(database_, wanted), BaseName(wanted))));
  }
  std::shared_ptr<RowStore> store = database_.OpenTable(*path)->OpenRowStore();
  if (!store) {
    Fail(Code::kNotImplemented, name.source,
         fmt::format("this statement needs a typed table, and {} is a table of families, which "
                     "takes only HQL",
                     Quoted(*path)));
  }
  return tables_[name.text] = std::move(store);
}

void Binder::CountSelect(std::string_view at) {
  if (++selects_ <= kMaxSelects) return;
  Fail(Code::kLimitExceeded, at,
       fmt::format("with its WITH written out, a statement has at most {} SELECTs", kMaxSelects));
}

query::Context Binder::NewContext() const {
  query::Context context{.slots = slots_, .read = {.stop = stop_}};
  if (tables_.empty()) {
    context.workspace = {kWorkspaceWithoutTables, std::filesystem::temp_directory_path()};
  } else {
    context.workspace = tables_.begin()->second->workspace();
    if (has_reads_) context.read.snapshot = database_.TakeSnapshot();
  }
  // However many stages there are, together they take no more than two would.
  context.workspace.memory_bytes =
      context.workspace.memory_bytes * 2 / std::max<size_t>(gathering_stages_, 2);
  return context;
}

}  // namespace colonnade::sql
