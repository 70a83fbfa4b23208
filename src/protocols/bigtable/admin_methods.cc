#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <set>

#include "api/namespaces.h"
#include "api/row_store.h"
#include "colonnade/cell_batch.h"
#include "model/guid.h"
#include "model/ignoring.h"
#include "model/path.h"
#include "model/text.h"
#include "model/utf8.h"
#include "protocols/bigtable/families.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/names.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

using Modification = admin::ModifyColumnFamiliesRequest::Modification;

void Describe(const std::string& name, const Schema& schema, admin::View view, admin::Table& out) {
  out.set_name(name);
  if (view == admin::REPLICATION_VIEW || view == admin::FULL) {
    (*out.mutable_cluster_states())["colonnade"].set_replication_state(
        admin::Table::ClusterState::READY);
  }
  if (view != admin::VIEW_UNSPECIFIED && view != admin::SCHEMA_VIEW && view != admin::FULL) return;
  for (const Family& family : schema.families) {
    if (!family.dropped && IsUtf8(family.name))
      (*out.mutable_column_families())[family.name] = DefinitionOf(family);
  }
  out.set_granularity(schema.granularity == Granularity::kMilliseconds ? admin::Table::MILLIS
                                                                       : admin::Table::MICROS);
  out.set_deletion_protection(schema.deletion_protection);
}

[[noreturn]] void RefuseUnimplemented(std::string_view field) {
  throw Error(Code::kNotImplemented, fmt::format("Colonnade cannot set {}", Quoted(field)));
}

void AddFamily(const std::string& name, const admin::ColumnFamily& definition, Schema& schema) {
  CheckFamilyName(name);
  if (schema.FindFamily(name) != nullptr)
    throw Error(Code::kNameInUse, fmt::format("the family {} exists already", Quoted(name)));
  // This bounds the work, since each family is looked for among all.
  if (schema.families.size() >= size_t{2} * kMaxFamilies)
    Refuse(fmt::format("a table has at most {} column families", kMaxFamilies));
  Family family{name};
  SetGcRule(definition, schema, family);
  SetValueType(definition, /*is_new=*/true, family);
  schema.families.push_back(std::move(family));
}

void UpdateFamily(const Modification& change, const Schema& schema, Family& family) {
  if (change.update_mask().paths().empty()) return SetGcRule(change.update(), schema, family);
  for (const std::string& field : change.update_mask().paths()) {
    if (field == "gc_rule") {
      SetGcRule(change.update(), schema, family);
    } else if (field == "value_type") {
      SetValueType(change.update(), /*is_new=*/false, family);
    } else {
      Refuse(fmt::format("an update_mask has gc_rule and value_type, not {}", Quoted(field)));
    }
  }
}

void Modify(const Modification& change, Schema& schema) {
  if (change.has_create()) return AddFamily(change.id(), change.create(), schema);
  if (!change.has_update() && !change.drop())
    Refuse("a modification neither creates, updates nor drops its family");
  Family* const family = schema.FindFamily(change.id());
  if (family == nullptr) RefuseUnknownFamily(change.id());
  if (change.has_update()) return UpdateFamily(change, schema, *family);
  family->dropped = true;
  std::erase_if(schema.families, [](const Family& each) { return each.dropped && each.id == 0; });
}

// Edits a table's schema, again if a rival gets in between, and returns the result.
Schema Alter(const Call& call, Table& table, absl::FunctionRef<void(Schema&)> edit) {
  Schema schema;
  RetryingSchemaChanges(call, [&] {
    schema = table.GetSchema();
    edit(schema);
    table.Alter(schema, call.request.stop());
  });
  return schema;
}

Schema SchemaOf(const admin::CreateTableRequest& in) {
  const admin::Table& table = in.table();
  if (table.has_change_stream_config()) RefuseUnimplemented("change_stream_config");
  if (!admin::Table::Granularity_IsValid(table.granularity()))
    Refuse("the granularity is neither MILLIS nor MICROS");
  Schema schema{.granularity = table.granularity() == admin::Table::MICROS
                                   ? Granularity::kMicroseconds
                                   : Granularity::kMilliseconds,
                .deletion_protection = table.deletion_protection()};
  const std::map by_name(table.column_families().begin(), table.column_families().end());
  for (const auto& [name, definition] : by_name) AddFamily(name, definition, schema);
  std::set<std::string> splits;
  for (const admin::CreateTableRequest::Split& split : in.initial_splits()) {
    CheckRowKey(split.key());
    splits.insert(split.key());
  }
  schema.split_rows.assign(splits.begin(), splits.end());
  return schema;
}

// Each step has a snapshot and a commit of its own, so any number of rows can go.
void DropRows(Table& table, RowInterval rows, const std::stop_token& stop) {
  constexpr int64_t kRowsPerStep = 4096;
  for (CellBatch deletes;; deletes.clear()) {
    for (const CellView& cell : table.Scan({.row_intervals = {rows},
                                            .row_limit = kRowsPerStep,
                                            .cell_limit_per_family = 1,
                                            .keys_only = true,
                                            .do_not_cache = true},
                                           {.stop = stop})) {
      if (deletes.empty() || deletes.back().row != cell.row) deletes.push_back(DeleteRow(cell.row));
    }
    if (deletes.empty()) return;
    table.Write(deletes);
    rows.start = deletes.back().row;
    rows.start_inclusive = false;
  }
}

// Every write is visible once it has returned, so a token need only tell its table.
std::string ConsistencyTokenOf(const Table& table) { return "table " + table.Id(); }

}  // namespace

void CreateTable(const Call& call, const admin::CreateTableRequest& in, admin::Table& out) {
  const std::string parent = PathOfInstance(in.parent());
  CheckTableId(in.table_id());
  const Schema schema = SchemaOf(in);
  Database& database = call.request.database();
  CreateNamespaces(database, parent);
  database.CreateTable(JoinPath(parent, in.table_id()), schema);
  Describe(in.parent() + "/tables/" + in.table_id(), schema, admin::SCHEMA_VIEW, out);
}

void GetTable(const Call& call, const admin::GetTableRequest& in, admin::Table& out) {
  Describe(in.name(), call.OpenTable(in.name())->GetSchema(), in.view(), out);
}

void ListTables(const Call& call, const admin::ListTablesRequest& in,
                admin::ListTablesResponse& out) {
  const std::string parent = PathOfInstance(in.parent());
  if (in.page_size() < 0) Refuse("page_size cannot be negative");
  std::vector<NamespaceEntry> entries;
  Ignoring(Code::kNamespaceNotFound, [&] { entries = call.request.database().List(parent); });
  // A page's token is the id of its last table.
  std::string_view last;
  for (const NamespaceEntry& entry : entries) {
    if (entry.is_namespace || !IsTableId(entry.name) || entry.name <= in.page_token()) continue;
    if (in.page_size() != 0 && out.tables_size() == in.page_size())
      return out.set_next_page_token(std::string(last));
    out.add_tables()->set_name(in.parent() + "/tables/" + entry.name);
    last = entry.name;
  }
}

void DeleteTable(const Call& call, const admin::DeleteTableRequest& in, Empty& /*out*/) {
  call.request.database().DropTable(PathOfTable(in.name()));
}

void UpdateTable(const Call& call, const admin::UpdateTableRequest& in, admin::Operation& out) {
  constexpr std::string_view kOtherFields[] = {"automated_backup_policy", "change_stream_config",
                                               "column_families", "row_key_schema",
                                               "tiered_storage_config"};
  using google::protobuf::util::TimeUtil;
  const std::string& name = in.table().name();
  admin::UpdateTableMetadata metadata;
  metadata.set_name(name);
  *metadata.mutable_start_time() = TimeUtil::GetCurrentTime();
  const std::shared_ptr<Table> table = call.OpenTable(name);
  if (in.update_mask().paths().empty()) Refuse("UpdateTable needs an update_mask");
  for (const std::string_view field : in.update_mask().paths()) {
    if (std::ranges::count(kOtherFields, field.substr(0, field.find('.'))) != 0)
      RefuseUnimplemented(field);
    if (field != "deletion_protection")
      Refuse(fmt::format("a table has no field {} to update", Quoted(field)));
  }
  const Schema schema = Alter(call, *table, [&in](Schema& edited) {
    edited.deletion_protection = in.table().deletion_protection();
  });
  *metadata.mutable_end_time() = TimeUtil::GetCurrentTime();

  admin::Table updated;
  Describe(name, schema, admin::SCHEMA_VIEW, updated);
  out.set_name(fmt::format("operations/{}/{}", name, NewGuid()));
  out.set_done(true);
  [[maybe_unused]] const bool is_packed =
      out.mutable_metadata()->PackFrom(metadata) && out.mutable_response()->PackFrom(updated);
  assert(is_packed);  // Only a message of 2 GB fails.
}

void ModifyColumnFamilies(const Call& call, const admin::ModifyColumnFamiliesRequest& in,
                          admin::Table& out) {
  const std::shared_ptr<Table> table = call.OpenTable(in.name());
  if (in.modifications().empty()) Refuse("ModifyColumnFamilies needs a modification");
  const Schema schema = Alter(call, *table, [&in](Schema& edited) {
    for (const Modification& change : in.modifications()) Modify(change, edited);
  });
  Describe(in.name(), schema, admin::SCHEMA_VIEW, out);
}

void DropRowRange(const Call& call, const admin::DropRowRangeRequest& in, Empty& /*out*/) {
  const std::shared_ptr<Table> table = call.OpenTable(in.name());
  if (in.has_delete_all_data_from_table()) {
    if (in.delete_all_data_from_table()) table->OpenRowStore()->Truncate(call.request.stop());
    return;
  }
  if (in.row_key_prefix().empty())
    Refuse("DropRowRange needs a row_key_prefix that is not empty, or delete_all_data_from_table");
  SchemaForCells(*table);
  DropRows(*table, RowInterval::Prefix(in.row_key_prefix()), call.request.stop());
}

void GenerateConsistencyToken(const Call& call, const admin::GenerateConsistencyTokenRequest& in,
                              admin::GenerateConsistencyTokenResponse& out) {
  out.set_consistency_token(ConsistencyTokenOf(*call.OpenTable(in.name())));
}

void CheckConsistency(const Call& call, const admin::CheckConsistencyRequest& in,
                      admin::CheckConsistencyResponse& out) {
  if (in.consistency_token() != ConsistencyTokenOf(*call.OpenTable(in.name())))
    Refuse(fmt::format("{} is no consistency token of this table", Quoted(in.consistency_token())));
  out.set_consistent(true);
}

}  // namespace colonnade::bigtable
