#include <fmt/core.h>

#include <algorithm>

#include "colonnade/stages/filtering.h"
#include "hql/run/execution.h"
#include "hql/run/schema_text.h"
#include "model/ignoring.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// Returns the one table of the current namespace that has an index of that name.
std::shared_ptr<Table> OwnerOf(const std::string& index, const Execution& run) {
  std::shared_ptr<Table> owner;
  for (const NamespaceEntry& entry : run.database.List(run.session.current_namespace)) {
    std::shared_ptr<Table> table = entry.is_namespace ? nullptr : run.OpenTable(entry.name);
    if (!table || std::ranges::count(table->Indexes(), index, &IndexDefinition::name) == 0)
      continue;
    if (owner)
      throw Error(
          Code::kInvalidArgument,
          fmt::format("several tables have an index {}: add ON and the table", Quoted(index)));
    owner = std::move(table);
  }
  if (!owner)
    throw Error(Code::kIndexNotFound, fmt::format("no table here has an index {}", Quoted(index)));
  return owner;
}

}  // namespace

Result Run(const CreateIndex& statement, const Execution& run) {
  IgnoringIf(statement.if_not_exists, Code::kNameInUse, [&] {
    run.OpenTable(statement.table)->CreateIndex(statement.index, run.Track()->stop());
  });
  return {};
}

Result Run(const DropIndex& statement, const Execution& run) {
  IgnoringIf(statement.if_exists, Code::kIndexNotFound, [&] {
    (statement.table ? run.OpenTable(*statement.table) : OwnerOf(statement.name, run))
        ->DropIndex(statement.name);
  });
  return {};
}

Result Run(const ShowIndices& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.OpenTable(statement.table);
  Report report({{"name"}, {"definition"}});
  const auto add = [&report](Datum name, const std::string& definition) {
    report.Add(definition, {name, Datum::OfBytes(definition)});
  };
  for (const Family& family : table->GetSchema().families) {
    if (family.dropped) continue;
    if (family.value_index) add({}, "INDEX " + family.name);
    if (family.qualifier_index) add({}, "QUALIFIER INDEX " + family.name);
  }
  for (const IndexDefinition& index : table->Indexes())
    add(Datum::OfBytes(index.name), IndexToHql(statement.table, index));
  return std::move(report).Finish();
}

Result Run(const VerifyIndices& statement, const Execution& run) {
  const IndexReport report = run.OpenTable(statement.table)->VerifyIndexes(run.Track()->stop());
  if (report.fault_count == 0) return Lines({"ok"});
  std::vector<std::string> lines;
  lines.reserve(report.faults.size() + 1);
  for (const IndexFault& fault : report.faults) {
    lines.push_back(fmt::format("{} entry of {} for the row {}",
                                fault.missing ? "missing" : "surplus", fault.index,
                                Quoted(fault.row)));
  }
  const Error failure(
      Code::kCorruption,
      fmt::format("{} index entries are wrong, the first a {}; REBUILD INDICES repairs them",
                  report.fault_count, lines.front()));
  lines.emplace_back();  // The statement fails here, once the others have been read.
  return {.lines = Stream(stages::Filter(std::move(*Lines(std::move(lines)).lines).Release(),
                                         [failure](const std::string& line) {
                                           return line.empty() ? throw Error(failure) : true;
                                         }))};
}

Result Run(const RebuildIndices& statement, const Execution& run) {
  run.OpenTable(statement.table)->RebuildIndexes(statement.kinds, run.Track()->stop());
  return {};
}

}  // namespace colonnade::hql
