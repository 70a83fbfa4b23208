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
  Report tables({{"name"}});
  Report entries({{"name"}, {"is_namespace", {TypeKind::kBoolean}}});
  for (const auto& [name, is_namespace] : run.database.List(run.session.current_namespace)) {
    if (!statement.tables_only) {
      entries.Add(is_namespace ? name + "\t(namespace)" : name,
                  {Datum::OfBytes(name), Datum::OfBoolean(is_namespace)});
    } else if (!is_namespace) {
      tables.Add(name, {Datum::OfBytes(name)});
    }
  }
  return std::move(statement.tables_only ? tables : entries).Finish();
}

Result Run(const ExistsTable& statement, const Execution& run) {
  const bool exists = run.database.TableExists(run.TablePath(statement.table));
  Report report({{"exists", {TypeKind::kBoolean}}});
  report.Add(exists ? "true" : "false", {Datum::OfBoolean(exists)});
  return std::move(report).Finish();
}

}  // namespace colonnade::hql
