#include <fmt/core.h>

#include "ClientService.h"
#include "api/health.h"
#include "hql/formats/schema_xml.h"
#include "model/guid.h"
#include "model/ignoring.h"
#include "model/text.h"
#include "thrift/server/service.h"
#include "thrift/wire/structs.h"

namespace colonnade::thrift {
namespace {

// The path of a table that is to be created, altered, renamed or dropped.
std::string ChangedPath(const Call& call, int64_t ns, std::string_view name) {
  std::string path = call.TablePath(ns, name);
  CheckTableName(path);
  return path;
}

void AddNamespaceMethods(Service& service) {
  service.Add(CLIENT_METHOD(namespace_create),
              [](Call& call, const auto& in) { call.database().CreateNamespace(in.ns); });
  service.Add(CLIENT_METHOD(namespace_exists),
              [](Call& call, const auto& in) { return call.database().NamespaceExists(in.ns); });
  service.Add(CLIENT_METHOD(namespace_drop), [](Call& call, const auto& in) {
    IgnoringIf(in.if_exists, Code::kNamespaceNotFound,
               [&] { call.database().DropNamespace(in.ns); });
  });
  service.Add(CLIENT_METHOD(namespace_open), [](Call& call, const auto& in) {
    const std::string path = CanonicalPath(in.ns);
    if (!call.database().NamespaceExists(path)) throw Error(Code::kNamespaceNotFound, Quoted(path));
    return call.handles->Add(std::make_shared<NamespaceHandle>(path), HandleTable::NewShortId());
  });
  service.Add(CLIENT_METHOD(namespace_close),
              [](Call& call, const auto& in) { call.handles->Close<NamespaceHandle>(in.ns); });
  service.Add(CLIENT_METHOD(namespace_get_listing), [](Call& call, const auto& in) {
    return ToWire(call.database().List(call.NamespacePath(in.ns)));
  });
  service.Add(CLIENT_METHOD(get_tables), [](Call& call, const auto& in) {
    std::vector<std::string> tables;
    for (NamespaceEntry& entry : call.database().List(call.NamespacePath(in.ns))) {
      if (!entry.is_namespace) tables.push_back(std::move(entry.name));
    }
    return tables;
  });
}

void AlterTable(Call& call, const ht::ClientService_table_alter_args& in) {
  const std::string path = ChangedPath(call, in.ns, in.table_name);
  if (call.database().NamespaceExists(path)) {
    throw Error(Code::kInvalidArgument, fmt::format("{} is a namespace", Quoted(path)));
  }
  const std::shared_ptr<Table> table = call.database().OpenTable(path);
  const Schema schema = FromHypertable(in.schema);
  // The struct has lost the order of the families, and that alone is no change.
  if (schema != FromHypertable(ToHypertable(table->GetSchema()))) table->Alter(schema, call.stop);
}

void AddTableMethods(Service& service) {
  service.Add(CLIENT_METHOD(table_create), [](Call& call, const auto& in) {
    call.database().CreateTable(ChangedPath(call, in.ns, in.table_name), FromHypertable(in.schema));
  });
  service.Add(CLIENT_METHOD(table_alter), AlterTable);
  service.Add(CLIENT_METHOD(table_exists), [](Call& call, const auto& in) {
    return call.database().TableExists(call.TablePath(in.ns, in.name));
  });
  service.Add(CLIENT_METHOD(table_rename), [](Call& call, const auto& in) {
    call.database().RenameTable(ChangedPath(call, in.ns, in.name),
                                ChangedPath(call, in.ns, in.new_name));
  });
  service.Add(CLIENT_METHOD(table_drop), [](Call& call, const auto& in) {
    IgnoringIf(in.if_exists, Code::kTableNotFound,
               [&] { call.database().DropTable(ChangedPath(call, in.ns, in.name)); });
  });
  service.Add(CLIENT_METHOD(table_get_id), [](Call& call, const auto& in) {
    return call.OpenTable(in.ns, in.table_name)->Id();
  });
  service.Add(CLIENT_METHOD(table_get_schema), [](Call& call, const auto& in) {
    return ToHypertable(call.OpenTable(in.ns, in.table_name)->GetSchema());
  });
  const auto as_xml = [](bool with_ids) {
    return [with_ids](Call& call, const auto& in) {
      return hql::SchemaToXml(call.OpenTable(in.ns, in.table_name)->GetSchema(), with_ids);
    };
  };
  service.Add(CLIENT_METHOD(table_get_schema_str), as_xml(false));
  service.Add(CLIENT_METHOD(table_get_schema_str_with_ids), as_xml(true));
  service.Add(CLIENT_METHOD(table_get_splits), [](Call& call, const auto& in) {
    std::vector<ht::TableSplit> splits = ToWire(call.OpenTable(in.ns, in.table_name)->Splits());
    for (ht::TableSplit& split : splits) split.__set_ip_address(call.socket.LocalHost());
    return splits;
  });
  service.Add(CLIENT_METHOD(refresh_table),
              [](Call& call, const auto& in) { call.OpenTable(in.ns, in.table_name); });
}

void AddServerMethods(Service& service) {
  service.Add(CLIENT_METHOD(generate_guid), [](Call&, const auto&) { return NewGuid(); });
  service.Add(CLIENT_METHOD(error_get_text),
              [](Call&, const auto& in) { return CodeText(Code{in.error_code}); });
  service.Add(CLIENT_METHOD(status), [](Call& call, const auto&) {
    const Health health = HealthOf(call.database());
    ht::Status status;
    status.code = static_cast<int32_t>(health.level);
    status.text = health.text;
    return status;
  });
  service.Add(CLIENT_METHOD(shutdown), [](Call& call, const auto&) {
    call.RequireAdmin();
    if (!call.server.options.on_shutdown) {
      throw Error(Code::kNotPermitted, "the server was started without --allow-shutdown");
    }
    call.server.options.on_shutdown();
  });
}

}  // namespace

void AddCatalogMethods(Service& service) {
  AddNamespaceMethods(service);
  AddTableMethods(service);
  AddServerMethods(service);
}

}  // namespace colonnade::thrift
