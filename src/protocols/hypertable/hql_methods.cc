#include "ColonnadeService.h"
#include "colonnade/hql.h"
#include "formats/text_rows.h"
#include "protocols/hypertable/methods.h"
#include "protocols/hypertable/namespaces.h"
#include "protocols/hypertable/whole_reply.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

hql::Result Execute(const Request& request, int64_t ns, std::string_view statement,
                    const hql::ExecuteOptions& options,
                    hql::Dialect dialect = hql::Dialect::kHypertable) {
  hql::Session session(request.session().shared_database(),
                       {.current_namespace = NamespacePath(request, ns),
                        .allow_use = false,
                        .files = request.session().Files(),
                        .dialect = dialect,
                        .allow_begin = false});
  return session.Execute(statement, options);
}

std::vector<std::string> TextOf(hql::Result& result) {
  std::vector<std::string> text;
  ResultBudget budget("LIMIT or INTO FILE");
  if (result.lines) {
    for (const std::string& line : *result.lines) budget.Add(text.emplace_back(line).size());
  } else if (result.rows) {
    formats::TextRows rows(*result.rows);
    while (const ResultLine* const row = rows.Next()) {
      result.format.Append(*row, text.emplace_back());
      text.back().pop_back();
      budget.Add(text.back().size());
    }
  }
  if (!result.warning.empty()) text.push_back(result.warning);
  return text;
}

template <class Reply, class Encoder>
Reply ReplyWith(const Request& request, hql::Result& result, bool unbuffered = false) {
  Reply reply;
  reply.results = TextOf(result);
  reply.__isset.results = !reply.results.empty();
  if (result.writer) {
    reply.__set_mutator(
        request.handles().Add(std::make_shared<server::Mutator>(std::move(result.writer))));
  }
  if (!result.cells) return reply;
  const auto scanner = std::make_shared<server::Scanner>(*std::move(result.cells));
  if (unbuffered) {
    reply.__set_scanner(request.handles().Add(scanner));
  } else {
    reply.cells =
        WholeReply<Encoder>(*scanner, "a scanner (hql_exec with unbuffered)", request.stop());
    reply.__isset.cells = true;
  }
  return reply;
}

template <class Reply, class Encoder>
constexpr auto kExec = [](Request& request, const auto& in) {
  // A scanner that is handed back outlives this connection, so it must not have its token.
  std::stop_source stop;
  const std::stop_callback on_stop(request.stop(), [&stop] { stop.request_stop(); });
  const std::shared_ptr<MemoryAccount> account = request.host().reaper().NewAccount();
  const MemoryAccount::Scope scope(account);
  hql::Result result =
      Execute(request, in.ns, in.command, {.stop = stop.get_token(), .flush = !in.noflush});
  return ReplyWith<Reply, Encoder>(request, result, in.unbuffered);
};

template <class Reply, class Encoder>
constexpr auto kQuery = [](Request& request, const auto& in) {
  hql::Result result = Execute(request, in.ns, in.command, {.stop = request.stop()});
  return ReplyWith<Reply, Encoder>(request, result);
};

rpc::HqlPage QueryPage(Request& request, const rpc::ColonnadeService_hql_query_page_args& in) {
  hql::Result result =
      Execute(request, in.ns, in.command,
              {.parameters = FromWire(in.parameters), .stop = request.stop()}, hql::Dialect::kSql);
  rpc::HqlPage page;
  page.result = ReplyWith<ht::HqlResult, StructEncoder>(request, result);
  if (result.summary) page.__set_summary(ToWire(*result.summary));
  return page;
}

}  // namespace

void AddHqlMethods(Service& service) {
  service.Add(HQL_METHOD(hql_exec), kExec<ht::HqlResult, StructEncoder>);
  service.Add(HQL_METHOD(hql_exec_as_arrays), kExec<ht::HqlResultAsArrays, ArrayEncoder>);
  service.Add(HQL_METHOD(hql_query), kQuery<ht::HqlResult, StructEncoder>);
  service.Add(HQL_METHOD(hql_query_as_arrays), kQuery<ht::HqlResultAsArrays, ArrayEncoder>);
  service.Add(COLONNADE_METHOD(hql_query_page), QueryPage);
}

}  // namespace colonnade::thrift
