#include "hql/run/execution.h"
#include "model/ignoring.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

std::string NamespacePath(std::string_view name, const Execution& run) {
  return JoinPath(name.starts_with('/') ? "/" : run.session.current_namespace, name);
}

}  // namespace

Result Run(const CreateNamespace& statement, const Execution& run) {
  IgnoringIf(statement.if_not_exists, Code::kNamespaceExists,
             [&] { run.database.CreateNamespace(NamespacePath(statement.name, run)); });
  return {};
}

Result Run(const DropNamespace& statement, const Execution& run) {
  IgnoringIf(statement.if_exists, Code::kNamespaceNotFound,
             [&] { run.database.DropNamespace(NamespacePath(statement.name, run)); });
  return {};
}

Result Run(const Use& statement, const Execution& run) {
  if (!run.session.allow_use) {
    throw Error(Code::kBadNamespace, "USE has no effect here: open the namespace instead");
  }
  std::string path = NamespacePath(statement.name, run);
  if (!run.database.NamespaceExists(path)) throw Error(Code::kNamespaceNotFound, Quoted(path));
  run.session.current_namespace = std::move(path);
  return {};
}

Result Run(const ShowListing& statement, const Execution& run) {
  std::vector<std::string> lines;
  for (const NamespaceEntry& entry : run.database.List(run.session.current_namespace)) {
    if (entry.is_namespace && statement.tables_only) continue;
    lines.push_back(entry.is_namespace ? entry.name + "\t(namespace)" : entry.name);
  }
  return Lines(std::move(lines));
}

Result Run(const ExistsTable& statement, const Execution& run) {
  return Lines({run.database.TableExists(run.TablePath(statement.table)) ? "true" : "false"});
}

}  // namespace colonnade::hql
