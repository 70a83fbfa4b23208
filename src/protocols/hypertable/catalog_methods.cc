#include <fmt/core.h>

#include "ClientService.h"
#include "hypertable/errors.h"
#include "hypertable/schema_xml.h"
#include "hypertable/schemas.h"
#include "model/guid.h"
#include "model/ignoring.h"
#include "model/text.h"
#include "protocols/hypertable/methods.h"
#include "protocols/hypertable/namespaces.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

// The path of a table that is to be created, altered, renamed or dropped.
std::string ChangedPath(const Request& request, int64_t ns, std::string_view name) {
  std::string path = TablePath(request, ns, name);
  CheckTableName(path);
  return path;
}

void AddNamespaceMethods(Service& service) {
  service.Add(CLIENT_METHOD(namespace_create),
              [](Request& request, const auto& in) { request.database().CreateNamespace(in.ns); });
  service.Add(CLIENT_METHOD(namespace_exists), [](Request& request, const auto& in) {
    return request.database().NamespaceExists(in.ns);
  });
  service.Add(CLIENT_METHOD(namespace_drop), [](Request& request, const auto& in) {
    IgnoringIf(in.if_exists, Code::kNamespaceNotFound,
               [&] { request.database().DropNamespace(in.ns); });
  });
  service.Add(CLIENT_METHOD(namespace_open), [](Request& request, const auto& in) {
    const std::string path = CanonicalPath(in.ns);
    if (!request.database().NamespaceExists(path))
      throw Error(Code::kNamespaceNotFound, Quoted(path));
    return request.handles().Add(std::make_shared<NamespaceHandle>(path),
                                 server::HandleTable::NewShortId());
  });
  service.Add(CLIENT_METHOD(namespace_close), [](Request& request, const auto& in) {
    request.handles().Close<NamespaceHandle>(in.ns);
  });
  service.Add(CLIENT_METHOD(namespace_get_listing), [](Request& request, const auto& in) {
    return ToWire(request.database().List(NamespacePath(request, in.ns)));
  });
  service.Add(CLIENT_METHOD(get_tables), [](Request& request, const auto& in) {
    std::vector<std::string> tables;
    for (NamespaceEntry& entry : request.database().List(NamespacePath(request, in.ns))) {
      if (!entry.is_namespace) tables.push_back(std::move(entry.name));
    }
    return tables;
  });
}

void AlterTable(Request& request, const ht::ClientService_table_alter_args& in) {
  const std::string path = ChangedPath(request, in.ns, in.table_name);
  if (request.database().NamespaceExists(path)) {
    throw Error(Code::kInvalidArgument, fmt::format("{} is a namespace", Quoted(path)));
  }
  const std::shared_ptr<Table> table = request.database().OpenTable(path);
  const Schema current = table->GetSchema();
  const Schema schema = FromHypertable(in.schema);
  // The struct has lost the order of the families, and that alone is no change.
  if (schema == FromHypertable(ToHypertable(current))) return;
  hypertable::CheckFamilyCount(schema);
  table->Alter(hypertable::WithExtrasOf(current, schema), request.stop());
}

void AddTableMethods(Service& service) {
  service.Add(CLIENT_METHOD(table_create), [](Request& request, const auto& in) {
    request.database().CreateTable(ChangedPath(request, in.ns, in.table_name),
                                   FromHypertable(in.schema));
  });
  service.Add(CLIENT_METHOD(table_alter), AlterTable);
  service.Add(CLIENT_METHOD(table_exists), [](Request& request, const auto& in) {
    return request.database().TableExists(TablePath(request, in.ns, in.name));
  });
  service.Add(CLIENT_METHOD(table_rename), [](Request& request, const auto& in) {
    request.database().RenameTable(ChangedPath(request, in.ns, in.name),
                                   ChangedPath(request, in.ns, in.new_name));
  });
  service.Add(CLIENT_METHOD(table_drop), [](Request& request, const auto& in) {
    IgnoringIf(in.if_exists, Code::kTableNotFound,
               [&] { request.database().DropTable(ChangedPath(request, in.ns, in.name)); });
  });
  service.Add(CLIENT_METHOD(table_get_id), [](Request& request, const auto& in) {
    return OpenTable(request, in.ns, in.table_name)->Id();
  });
  service.Add(CLIENT_METHOD(table_get_schema), [](Request& request, const auto& in) {
    return ToHypertable(OpenTable(request, in.ns, in.table_name)->GetSchema());
  });
  const auto as_xml = [](bool with_ids) {
    return [with_ids](Request& request, const auto& in) {
      return hypertable::SchemaToXml(OpenTable(request, in.ns, in.table_name)->GetSchema(),
                                     with_ids);
    };
  };
  service.Add(CLIENT_METHOD(table_get_schema_str), as_xml(false));
  service.Add(CLIENT_METHOD(table_get_schema_str_with_ids), as_xml(true));
  service.Add(CLIENT_METHOD(table_get_splits), [](Request& request, const auto& in) {
    std::vector<ht::TableSplit> splits = ToWire(OpenTable(request, in.ns, in.table_name)->Splits());
    for (ht::TableSplit& split : splits)
      split.__set_ip_address(request.session().client().server_host);
    return splits;
  });
  service.Add(CLIENT_METHOD(refresh_table),
              [](Request& request, const auto& in) { OpenTable(request, in.ns, in.table_name); });
}

void AddServerMethods(Service& service) {
  service.Add(CLIENT_METHOD(generate_guid), [](Request&, const auto&) { return NewGuid(); });
  service.Add(CLIENT_METHOD(error_get_text),
              [](Request&, const auto& in) { return hypertable::TextOf(Code{in.error_code}); });
  service.Add(CLIENT_METHOD(status), [](Request& request, const auto&) {
    const Health health = request.database().CheckHealth();
    ht::Status status;
    status.code = static_cast<int32_t>(health.level);
    status.text = health.text;
    return status;
  });
  service.Add(CLIENT_METHOD(shutdown),
              [](Request& request, const auto&) { request.session().ShutDownServer(); });
}

}  // namespace

void AddCatalogMethods(Service& service) {
  AddNamespaceMethods(service);
  AddTableMethods(service);
  AddServerMethods(service);
}

}  // namespace colonnade::thrift
