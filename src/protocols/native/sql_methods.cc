#include "ColonnadeService.h"
#include "colonnade/stages/transforming.h"
#include "protocols/native/library_handles.h"
#include "protocols/native/methods.h"
#include "sql/run/run.h"
#include "thrift/packed_rows.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

// Returns the batches as cells, each with one as its value.
Stream<CellView> Packed(Rows rows) {
  auto pack = [columns = std::move(rows.columns),
               packed = std::string()](const RowBatch& batch) mutable {
    PackRows(columns, batch, packed);
    return CellView{.value = packed};
  };
  return Stream(stages::Transform(std::move(rows.batches).Release(), std::move(pack)));
}

// Fills in what the reply says of a query before its first page.
void Describe(const hql::Result& result, rpc::SqlReply& reply) {
  if (result.rows) {
    for (const ResultColumn& column : result.rows->columns) {
      reply.columns.emplace_back().name = column.name;
      reply.columns.back().type = ToWire(column.type);
    }
  }
  reply.table = result.table;
  reply.__isset.headings = result.headings.has_value();
  if (!result.headings) return;
  for (const hql::Heading& heading : *result.headings) {
    reply.headings.emplace_back().columns = ToWire(heading.columns);
    reply.headings.back().type = ToWire(heading.type);
  }
}

rpc::SqlReply ExecuteSql(Request& request, const rpc::ColonnadeService_sql_execute_args& in) {
  // The rest of a result outlives this request, so it must not have the request's token.
  std::stop_source stop;
  const std::stop_callback on_stop(request.stop(), [&stop] { stop.request_stop(); });
  const std::shared_ptr<MemoryAccount> account = request.host().reaper().NewAccount();
  const MemoryAccount::Scope scope(account);
  const std::vector<Literal> parameters = FromWire(in.parameters);
  std::optional<hql::Result> result =
      sql::Run(*DatabaseOf(request, in.transaction),
               {in.statement, parameters, in.current_namespace, in.local_times, stop.get_token()});

  rpc::SqlReply reply;
  reply.is_declined = !result;
  if (result && result->changed_rows) reply.__set_changed_rows(*result->changed_rows);
  if (!result || (!result->rows && !result->cells)) return reply;
  Describe(*result, reply);
  const auto scanner = std::make_shared<server::Scanner>(
      result->rows ? Packed(*std::move(result->rows)) : *std::move(result->cells),
      /*listed=*/nullptr,
      /*will_rewind=*/false, result->summary);
  reply.__set_page(NextPage(*scanner, nullptr));
  if (!reply.page.is_last) reply.page.scan = request.handles().Add(scanner);
  return reply;
}

}  // namespace

void AddSqlMethods(Service& service) { service.Add(COLONNADE_METHOD(sql_execute), ExecuteSql); }

}  // namespace colonnade::thrift
