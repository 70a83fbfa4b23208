#include "ColonnadeService.h"
#include "colonnade/stages/transforming.h"
#include "protocols/native/library_handles.h"
#include "protocols/native/methods.h"
#include "sql/run/run.h"
#include "thrift/packed_rows.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

rpc::SqlReply ExecuteSql(Request& request, const rpc::ColonnadeService_sql_execute_args& in) {
  // The rest of a result outlives this request, so it must not have the request's token.
  std::stop_source stop;
  const std::stop_callback on_stop(request.stop(), [&stop] { stop.request_stop(); });
  const std::shared_ptr<MemoryAccount> account = request.host().reaper().NewAccount();
  const MemoryAccount::Scope scope(account);
  const std::vector<Literal> parameters = FromWire(in.parameters);
  SqlCall call{in.statement, parameters, in.current_namespace, {}, stop.get_token()};
  if (!in.only_for_table.empty()) call.only_for_table = in.only_for_table;
  std::optional<SqlResult> result = sql::Run(request.database(), call);

  rpc::SqlReply reply;
  reply.is_declined = !result;
  if (result && result->changed_rows) reply.__set_changed_rows(*result->changed_rows);
  if (!result || !result->rows) return reply;
  for (const ResultColumn& column : result->rows->columns) {
    reply.columns.emplace_back().name = column.name;
    reply.columns.back().type = ToWire(column.type);
  }
  auto pack = [columns = result->rows->columns,
               packed = std::string()](const RowBatch& batch) mutable {
    PackRows(columns, batch, packed);
    return CellView{.value = packed};
  };
  const auto scanner = std::make_shared<server::Scanner>(
      Stream(stages::Transform(std::move(result->rows->batches).Release(), std::move(pack))));
  reply.__set_rows(NextPage(*scanner, nullptr));
  if (!reply.rows.is_last) reply.rows.scan = request.handles().Add(scanner);
  return reply;
}

}  // namespace

void AddSqlMethods(Service& service) { service.Add(COLONNADE_METHOD(sql_execute), ExecuteSql); }

}  // namespace colonnade::thrift
