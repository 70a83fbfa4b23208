#include "protocols/bigtable/service.h"

#include <fmt/core.h>
#include <grpcpp/support/slice.h>

#include <cassert>
#include <utility>

#include "model/text.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/request_parser.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

grpc::ByteBuffer Serialize(const google::protobuf::Message& message) {
  const grpc::Slice bytes(message.ByteSizeLong());
  [[maybe_unused]] const uint8_t* const end =
      message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(bytes.begin()));
  assert(end == bytes.end());
  return {&bytes, 1};
}

grpc::Status GrpcStatusOf(const Error& error) {
  const Status status = StatusOf(error);
  return {static_cast<grpc::StatusCode>(status.category), status.message};
}

}  // namespace

Service::Service(server::Host& host, std::string identity)
    : host_(host), identity_(std::move(identity)) {
  const std::string data = "/google.bigtable.v2.Bigtable/";
  Add(data + "ReadRows", ReadRows);
  Add(data + "SampleRowKeys", SampleRowKeys);
  Add(data + "MutateRow", MutateRow);
  Add(data + "MutateRows", MutateRows);
  Add(data + "CheckAndMutateRow", CheckAndMutateRow);
  Add(data + "ReadModifyWriteRow", ReadModifyWriteRow);
  Add(data + "PingAndWarm", PingAndWarm);
  const std::string tables = "/google.bigtable.admin.v2.BigtableTableAdmin/";
  Add(tables + "CreateTable", CreateTable);
  Add(tables + "GetTable", GetTable);
  Add(tables + "ListTables", ListTables);
  Add(tables + "DeleteTable", DeleteTable);
  Add(tables + "UpdateTable", UpdateTable);
  Add(tables + "ModifyColumnFamilies", ModifyColumnFamilies);
  Add(tables + "DropRowRange", DropRowRange);
  Add(tables + "GenerateConsistencyToken", GenerateConsistencyToken);
  Add(tables + "CheckConsistency", CheckConsistency);
}

Ending Service::Answer(Rpc& rpc) try {
  return {grpc::Status::OK, Run(rpc)};
} catch (const Error& error) {
  if (error.code() == Code::kCancelled && stopping_.stop_requested())
    return {{grpc::StatusCode::UNAVAILABLE, "the server is stopping"}, {}};
  return {GrpcStatusOf(error), {}};
} catch (const std::exception& error) {
  return {GrpcStatusOf(Error(Code::kExternal, error.what())), {}};
}

template <class In, class Out>
void Service::Add(const std::string& path, void (*answer)(const Call&, const In&, Out&)) {
  AddParsed<In>(path, [answer](const Call& call, const In& in, SendAny send) {
    Out out;
    answer(call, in, out);
    send(out, /*is_last=*/true);
  });
}

template <class In, class Out>
void Service::Add(const std::string& path, void (*answer)(const Call&, const In&, Send<Out>)) {
  AddParsed<In>(path,
                [answer](const Call& call, const In& in, SendAny send) { answer(call, in, send); });
}

template <class In>
void Service::AddParsed(const std::string& path,
                        std::function<void(const Call&, const In&, SendAny)> run) {
  auto method = std::make_unique<Method>(host_.metrics(), path.substr(path.rfind('/') + 1));
  method->run = [run = std::move(run)](const Call& call, grpc::ByteBuffer& request, SendAny send) {
    google::protobuf::Arena arena;
    In& in = *In::default_instance().New(&arena);
    ParseRequest(request, in);
    request.Clear();
    run(call, in, send);
  };
  methods_[path] = std::move(method);
}

grpc::ByteBuffer Service::Run(Rpc& rpc) {
  const auto found = methods_.find(rpc.method());
  if (found == methods_.end()) {
    const std::string name = rpc.method().substr(rpc.method().rfind('.') + 1);
    throw Error(Code::kNotImplemented,
                fmt::format("Colonnade does not implement {}", Quoted(name)));
  }
  grpc::ByteBuffer last;
  const auto send = [&](const google::protobuf::Message& response, bool is_last) {
    // No timeout covers what goes out with the status, so that is only what a client buffers.
    constexpr size_t kBufferedBytes = size_t{16} << 10;
    grpc::ByteBuffer bytes = Serialize(response);
    if (is_last && bytes.Length() <= kBufferedBytes) return last.Swap(&bytes);
    rpc.Send(bytes);
  };
  const auto header = [&rpc](std::string_view name) { return rpc.Header(name); };
  const std::stop_callback on_stop(stopping_.get_token(), [&rpc] { rpc.stop().request_stop(); });
  server::Session session(host_, {identity_}, rpc.stop().get_token(), [&rpc] { rpc.Cancel(); });
  server::Request::Run(session, found->second->metrics, [&](server::Request& request) {
    found->second->run({request, tokens_, header}, rpc.request(), send);
  });
  return last;
}

}  // namespace colonnade::bigtable
