#include "HqlService.h"
#include "colonnade/hql.h"
#include "thrift/server/service.h"
#include "thrift/server/whole_reply.h"

namespace colonnade::thrift {
namespace {

hql::Result Execute(const Call& call, int64_t ns, std::string_view statement, bool flush,
                    const std::stop_token& stop) {
  const std::string& root = call.server.options.file_root;
  hql::Session session(
      call.server.database,
      {.current_namespace = call.NamespacePath(ns),
       .allow_use = false,
       .files = root.empty() ? hql::FileAccess::None() : hql::FileAccess::Beneath(root)});
  return session.Execute(statement, {.stop = stop, .flush = flush});
}

template <class Reply, class Encoder>
Reply Run(const Call& call, int64_t ns, std::string_view statement, bool noflush, bool unbuffered) {
  // A scanner that is handed back outlives this connection, so it must not have its token.
  std::stop_source stop;
  const std::stop_callback on_stop(call.stop, [&stop] { stop.request_stop(); });
  hql::Result result = Execute(call, ns, statement, !noflush, stop.get_token());

  Reply reply;
  if (result.lines) {
    ResultBudget budget("LIMIT or INTO FILE");
    for (const std::string& line : *result.lines) {
      budget.Add(line.size());
      reply.results.push_back(line);
    }
  }
  if (!result.warning.empty()) reply.results.push_back(result.warning);
  reply.__isset.results = !reply.results.empty();
  if (result.writer) {
    reply.__set_mutator(call.handles->Add(std::make_shared<Mutator>(std::move(result.writer))));
  }
  if (!result.cells) return reply;
  const auto scanner = std::make_shared<Scanner>(*std::move(result.cells));
  if (unbuffered) {
    reply.__set_scanner(call.handles->Add(scanner));
  } else {
    reply.cells = WholeReply<Encoder>(*scanner, "a scanner (hql_exec with unbuffered)", call.stop);
    reply.__isset.cells = true;
  }
  return reply;
}

template <class Reply, class Encoder>
constexpr auto kExec = [](Call& call, const auto& in) {
  return Run<Reply, Encoder>(call, in.ns, in.command, in.noflush, in.unbuffered);
};

template <class Reply, class Encoder>
constexpr auto kQuery = [](Call& call, const auto& in) {
  return Run<Reply, Encoder>(call, in.ns, in.command, /*noflush=*/false, /*unbuffered=*/false);
};

}  // namespace

void AddHqlMethods(Service& service) {
  service.Add(HQL_METHOD(hql_exec), kExec<ht::HqlResult, StructEncoder>);
  service.Add(HQL_METHOD(hql_exec_as_arrays), kExec<ht::HqlResultAsArrays, ArrayEncoder>);
  service.Add(HQL_METHOD(hql_query), kQuery<ht::HqlResult, StructEncoder>);
  service.Add(HQL_METHOD(hql_query_as_arrays), kQuery<ht::HqlResultAsArrays, ArrayEncoder>);
}

}  // namespace colonnade::thrift
