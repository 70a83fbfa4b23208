#include "protocols/bigtable/service.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <list>

#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/request_parser.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

// A request that ParseRequest() reads, in place of gRPC's own parser.
template <class Message>
struct Parsed {
  google::protobuf::Arena arena;
  Message& message = *google::protobuf::Arena::CreateMessage<Message>(&arena);
};

}  // namespace
}  // namespace colonnade::bigtable

template <class Message>
class grpc::SerializationTraits<colonnade::bigtable::Parsed<Message>> {
 public:
  static Status Deserialize(ByteBuffer* bytes, colonnade::bigtable::Parsed<Message>* request) {
    Status status;
    try {
      colonnade::bigtable::ParseRequest(*bytes, request->message);
    } catch (const colonnade::Error& error) {
      status = colonnade::bigtable::GrpcStatusOf(error);
    }
    bytes->Clear();
    return status;
  }
};

namespace colonnade::bigtable {
namespace {

// It adds its methods as a generated service does. Calls share no state, so each has a session of
// its own.
class Service final : public grpc::Service {
 public:
  Service(server::Host& host, std::string identity, RunningCalls& running)
      : host_(host), identity_(std::move(identity)), running_(running) {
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

 private:
  struct Method {
    Method(server::Metrics& all, const std::string& full_name)
        : path(full_name), metrics(all, full_name.substr(full_name.rfind('/') + 1)) {}

    const std::string path;
    server::Metrics::Method metrics;
  };

  template <class In, class Out>
  void Add(const std::string& path, void (*answer)(const Call&, const In&, Out&)) {
    Method& method = methods_.emplace_back(host_.metrics(), path);
    const auto run = [&method, answer](Service* self, grpc::ServerContext* context,
                                       const Parsed<In>* in, Out* out) {
      RunningCalls::Entry entry(self->running_, *context);
      return self->Run(*context, entry, method,
                       [&](const Call& call) { answer(call, in->message, *out); });
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        method.path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<Service, Parsed<In>, Out>(run, this)));
  }

  template <class In, class Out>
  void Add(const std::string& path, void (*answer)(const Call&, const In&, Send<Out>)) {
    Method& method = methods_.emplace_back(host_.metrics(), path);
    const auto run = [&method, answer](Service* self, grpc::ServerContext* context,
                                       const Parsed<In>* in, grpc::ServerWriter<Out>* out) {
      RunningCalls::Entry entry(self->running_, *context);
      const auto send = [&](const Out& response, bool is_last) {
        // Nothing watches the wait for the status, so only what a client buffers goes with that.
        constexpr size_t kBufferedBytes = size_t{16} << 10;
        if (is_last && response.ByteSizeLong() <= kBufferedBytes)
          return out->WriteLast(response, {});
        entry.SetSending(true);
        if (!out->Write(response)) throw Error(Code::kCancelled, "the client has gone");
        entry.SetSending(false);
      };
      return self->Run(*context, entry, method,
                       [&](const Call& call) { answer(call, in->message, send); });
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        method.path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING,
        new grpc::internal::ServerStreamingHandler<Service, Parsed<In>, Out>(run, this)));
  }

  grpc::Status Run(grpc::ServerContext& context, RunningCalls::Entry& entry, Method& method,
                   absl::FunctionRef<void(const Call&)> work) try {
    const auto header = [&context](std::string_view name) {
      const auto found = context.client_metadata().find({name.data(), name.size()});
      if (found == context.client_metadata().end()) return std::string_view();
      return std::string_view(found->second.data(), found->second.size());
    };
    server::Session session(host_, {identity_}, entry.stop_token(), [&entry] { entry.Cancel(); });
    server::Request::Run(session, method.metrics,
                         [&](server::Request& request) { work({request, tokens_, header}); });
    return grpc::Status::OK;
  } catch (const Error& error) {
    if (error.code() == Code::kCancelled && running_.is_stopping())
      return {grpc::StatusCode::UNAVAILABLE, "the server is stopping"};
    return GrpcStatusOf(error);
  } catch (const std::exception& error) {
    return GrpcStatusOf(Error(Code::kExternal, error.what()));
  }

  server::Host& host_;
  const std::string identity_;
  RunningCalls& running_;
  IdempotencyTokens tokens_;
  std::list<Method> methods_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(server::Host& host, std::string identity,
                                          RunningCalls& running) {
  return std::make_unique<Service>(host, std::move(identity), running);
}

grpc::Status GrpcStatusOf(const Error& error) {
  const Status status = StatusOf(error);
  return {static_cast<grpc::StatusCode>(status.category), status.message};
}

}  // namespace colonnade::bigtable
