#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hql/run/execution.h"
#include "hql/run/schema_edits.h"
#include "hql/run/schema_text.h"
#include "hypertable/schema_xml.h"
#include "hypertable/schemas.h"
#include "io/data_file.h"
#include "model/ignoring.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// The path of a table that is to be created, altered, renamed or dropped.
std::string ChangedPath(std::string_view name, const Execution& run) {
  std::string path = run.TablePath(name);
  CheckTableName(path);
  return path;
}

Schema SchemaOf(const DefinedSchema& defined, const Execution& /*run*/) {
  return BuildSchema(defined);
}

Schema SchemaOf(const LikeTable& like, const Execution& run) {
  Schema schema = run.OpenTable(like.name)->GetSchema();
  schema.deletion_protection = false;  // That is for the other table's cells.
  return schema;
}

Schema SchemaOf(const SchemaFile& file, const Execution& run) {
  constexpr size_t kMaxSchemaBytes = size_t{16} << 20;
  if (io::IsClusterFile(file.name)) {
    throw Error(Code::kSyntaxError, fmt::format("the schema {} must be local", Quoted(file.name)));
  }
  return hypertable::SchemaFromXml(
      io::InputFile(io::ResolveFile(file.name, run.session.files)).ReadAll(kMaxSchemaBytes));
}

std::vector<IndexDefinition> IndexesOf(const CreateTable& statement, const Execution& run) {
  if (const auto* const like = std::get_if<LikeTable>(&statement.schema))
    return run.OpenTable(like->name)->Indexes();
  std::vector<IndexDefinition> indexes;
  const auto* const defined = std::get_if<DefinedSchema>(&statement.schema);
  if (defined == nullptr) return indexes;
  for (const auto& [name, columns] : defined->unique) {
    IndexDefinition& index = indexes.emplace_back(IndexDefinition{.name = name, .unique = true});
    if (name.empty()) index.name = fmt::format("unique_{}", fmt::join(columns, "_"));
    for (const std::string& column : columns) index.columns.push_back({{column}});
  }
  return indexes;
}

// DESCRIBE prints no ids unless it is asked to, and a family must not lose its data for that.
Schema Replacing(const Schema& current, Schema schema) {
  schema.generation = current.generation;
  for (Family& family : schema.families) {
    const auto same = std::ranges::find(current.families, family.name, &Family::name);
    if (family.id == 0 && same != current.families.end() &&
        std::ranges::count(schema.families, same->id, &Family::id) == 0) {
      family.id = same->id;
    }
  }
  return hypertable::WithExtrasOf(current, std::move(schema));
}

void CompactBeneath(Database& database, const std::string& parent, Compaction kind,
                    const std::stop_token& stop) {
  for (const NamespaceEntry& entry : database.List(parent)) {
    const std::string path = JoinPath(parent, entry.name);
    if (entry.is_namespace) {
      CompactBeneath(database, path, kind, stop);
    } else {
      database.OpenTable(path)->Compact(kind, stop);
    }
  }
}

}  // namespace

Result Run(const CreateTable& statement, const Execution& run) {
  const std::string path = ChangedPath(statement.table, run);
  const Schema schema =
      std::visit([&](const auto& source) { return SchemaOf(source, run); }, statement.schema);
  const std::vector<IndexDefinition> indexes = IndexesOf(statement, run);
  std::shared_ptr<Table> table;
  IgnoringIf(statement.if_not_exists, Code::kTableExists,
             [&] { table = run.database.CreateTable(path, schema); });
  if (!table) return {};
  try {
    for (const IndexDefinition& index : indexes) table->CreateIndex(index);
  } catch (const Error&) {
    // It must not stay without its constraints.
    if (Schema made = table->GetSchema(); std::exchange(made.deletion_protection, false))
      table->Alter(made);
    run.database.DropTable(path);
    throw;
  }
  return {};
}

Result Run(const AlterTable& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.database.OpenTable(ChangedPath(statement.table, run));
  const std::shared_ptr<RunningQuery> query = run.Track();
  if (const auto* file = std::get_if<SchemaFile>(&statement.change)) {
    table->Alter(Replacing(table->GetSchema(), SchemaOf(*file, run)), query->stop());
    return {};
  }
  const Schema edited = EditSchema(table->GetSchema(), std::get<0>(statement.change));
  if (run.session.dialect == Dialect::kHypertable) hypertable::CheckFamilyCount(edited);
  try {
    table->Alter(edited, query->stop());
  } catch (const Error& error) {
    if (error.code() != Code::kInvalidOperation) throw;
    throw Error(Code::kBadCommand, error.detail());  // Hypertable's code for it in HQL.
  }
  return {};
}

Result Run(const RenameTable& statement, const Execution& run) {
  run.database.RenameTable(ChangedPath(statement.table, run), ChangedPath(statement.new_name, run));
  return {};
}

Result Run(const DropTable& statement, const Execution& run) {
  IgnoringIf(statement.if_exists, Code::kTableNotFound,
             [&] { run.database.DropTable(ChangedPath(statement.table, run)); });
  return {};
}

Result Run(const DescribeTable& statement, const Execution& run) {
  const Schema schema = run.OpenTable(statement.table)->GetSchema();
  if (!schema.is_typed() || run.session.dialect == Dialect::kHypertable)
    return Lines({hypertable::SchemaToXml(schema, statement.with_ids)});
  // The XML has no place for types.
  Report report({{"column"},
                 {"type"},
                 {"not_null", {TypeKind::kBoolean}},
                 {"key_position", {TypeKind::kInteger}}});
  for (const Family& column : schema.families) {
    if (column.dropped || column.name == kGeneratedKey) continue;
    const std::string type = column.type.Name();
    const bool is_key = column.key_position != 0;
    report.Add(fmt::format("{}\t{}{}", column.name, type,
                           is_key            ? "\tPRIMARY KEY"
                           : column.not_null ? "\tNOT NULL"
                                             : ""),
               {Datum::OfBytes(column.name), Datum::OfBytes(type),
                Datum::OfBoolean(is_key || column.not_null),
                is_key ? Datum::OfInteger(column.key_position) : Datum()});
  }
  return std::move(report).Finish();
}

Result Run(const ShowCreateTable& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.OpenTable(statement.table);
  std::string text = SchemaToHql(statement.table, table->GetSchema());
  for (const IndexDefinition& index : table->Indexes()) {
    text += IndexToHql(statement.table, index) + ";\n";
  }
  return Lines({text});
}

Result Run(const Compact& statement, const Execution& run) {
  const std::shared_ptr<RunningQuery> query = run.Track();
  if (statement.table) run.OpenTable(*statement.table)->Compact(statement.kind, query->stop());
  if (statement.every_table) CompactBeneath(run.database, "/", statement.kind, query->stop());
  return {};
}

}  // namespace colonnade::hql
