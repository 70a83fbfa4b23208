#include "protocols/bigtable/server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <thread>

#include "bigtable_admin.grpc.pb.h"
#include "bigtable_data.grpc.pb.h"
#include "model/text.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/running_calls.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

grpc::Status GrpcStatusOf(const Error& error) {
  const Status status = StatusOf(error);
  return {static_cast<grpc::StatusCode>(status.category), status.message};
}

// Runs gRPC's calls as requests of the host. Calls share no state, so each has its own session.
class Dispatcher {
 public:
  Dispatcher(server::Host& host, std::string identity)
      : host_(host), identity_(std::move(identity)), running_(host.options().idle_timeout) {}

  template <class In, class Out>
  grpc::Status Run(grpc::ServerContext& context, server::Metrics::Method& metrics,
                   void (*method)(const Call&, const In&, Out&), const In& in, Out& out) {
    RunningCalls::Entry entry(running_, context);
    return Run(context, entry, metrics, [&](const Call& call) { method(call, in, out); });
  }

  template <class In, class Out>
  grpc::Status Run(grpc::ServerContext& context, server::Metrics::Method& metrics,
                   void (*method)(const Call&, const In&, Send<Out>), const In& in,
                   grpc::ServerWriter<Out>& out) {
    RunningCalls::Entry entry(running_, context);
    const auto send = [&](const Out& response, bool is_last) {
      if (is_last) return out.WriteLast(response, {});
      entry.SetSending(true);
      if (!out.Write(response)) throw Error(Code::kCancelled, "the client has gone");
      entry.SetSending(false);
    };
    return Run(context, entry, metrics, [&](const Call& call) { method(call, in, send); });
  }

  server::Metrics& metrics() { return host_.metrics(); }
  void StopAll() { running_.StopAll(); }

 private:
  grpc::Status Run(grpc::ServerContext& context, RunningCalls::Entry& entry,
                   server::Metrics::Method& metrics,
                   absl::FunctionRef<void(const Call&)> work) try {
    const auto header = [&context](std::string_view name) {
      const auto found = context.client_metadata().find({name.data(), name.size()});
      if (found == context.client_metadata().end()) return std::string_view();
      return std::string_view(found->second.data(), found->second.size());
    };
    server::Session session(host_, {identity_}, entry.stop_token(), [&entry] { entry.Cancel(); });
    server::Request::Run(session, metrics,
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
  IdempotencyTokens tokens_;
  RunningCalls running_;
};

// Overrides a method of a generated service with the function of its name in methods.h.
#define METHOD(Name, In, Out)                                                        \
  grpc::Status Name(grpc::ServerContext* context, const In* in, Out* out) override { \
    return dispatcher_.Run(*context, metrics_##Name, &bigtable::Name, *in, *out);    \
  }                                                                                  \
  server::Metrics::Method metrics_##Name { dispatcher_.metrics(), #Name }

// NOLINTBEGIN(bugprone-macro-parentheses)
class DataService final : public v2::Bigtable::Service {
 public:
  explicit DataService(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

 private:
  Dispatcher& dispatcher_;

  METHOD(ReadRows, v2::ReadRowsRequest, grpc::ServerWriter<v2::ReadRowsResponse>);
  METHOD(SampleRowKeys, v2::SampleRowKeysRequest, grpc::ServerWriter<v2::SampleRowKeysResponse>);
  METHOD(MutateRow, v2::MutateRowRequest, v2::MutateRowResponse);
  METHOD(MutateRows, v2::MutateRowsRequest, grpc::ServerWriter<v2::MutateRowsResponse>);
  METHOD(CheckAndMutateRow, v2::CheckAndMutateRowRequest, v2::CheckAndMutateRowResponse);
  METHOD(ReadModifyWriteRow, v2::ReadModifyWriteRowRequest, v2::ReadModifyWriteRowResponse);
  METHOD(PingAndWarm, v2::PingAndWarmRequest, v2::PingAndWarmResponse);
};

class AdminService final : public admin::BigtableTableAdmin::Service {
 public:
  explicit AdminService(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

 private:
  Dispatcher& dispatcher_;

  METHOD(CreateTable, admin::CreateTableRequest, admin::Table);
  METHOD(GetTable, admin::GetTableRequest, admin::Table);
  METHOD(ListTables, admin::ListTablesRequest, admin::ListTablesResponse);
  METHOD(DeleteTable, admin::DeleteTableRequest, Empty);
  METHOD(UpdateTable, admin::UpdateTableRequest, admin::Operation);
  METHOD(ModifyColumnFamilies, admin::ModifyColumnFamiliesRequest, admin::Table);
  METHOD(DropRowRange, admin::DropRowRangeRequest, Empty);
  METHOD(GenerateConsistencyToken, admin::GenerateConsistencyTokenRequest,
         admin::GenerateConsistencyTokenResponse);
  METHOD(CheckConsistency, admin::CheckConsistencyRequest, admin::CheckConsistencyResponse);
};
// NOLINTEND(bugprone-macro-parentheses)

#undef METHOD

// Refuses the methods that are left out, until the server is shut down. gRPC would do so by itself,
// but without saying which. Its callback API would be shorter, and slow every other call down.
void RefuseOtherMethods(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue) {
  const auto succeeds = [&queue] {
    void* tag = nullptr;
    bool is_ok = false;
    return queue.Next(&tag, &is_ok) && is_ok;
  };
  while (true) {
    grpc::GenericServerContext context;
    grpc::GenericServerAsyncReaderWriter stream(&context);
    service.RequestCall(&context, &stream, &queue, &queue, &stream);
    if (!succeeds()) return;
    const std::string name = context.method().substr(context.method().rfind('.') + 1);
    stream.Finish(GrpcStatusOf(Error(Code::kNotImplemented,
                                     fmt::format("Colonnade does not implement {}", Quoted(name)))),
                  &stream);
    succeeds();
  }
}

class GrpcServer final : public Server {
 public:
  GrpcServer(server::Host& host, const std::string& address, std::string identity)
      : dispatcher_(host, std::move(identity)) {
    constexpr int kMaxMessageBytes = 256 << 20;
    // Threads beyond this many end after each call, and are started again for the next.
    constexpr int kMaxIdleThreads = 64;
    // Debian's Abseil looks for deadlocks at each use of a mutex, of which gRPC has many.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials());
    builder.RegisterService(&data_);
    builder.RegisterService(&admin_);
    builder.RegisterAsyncGenericService(&others_);
    queue_of_others_ = builder.AddCompletionQueue(/*is_frequently_polled=*/false);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMaxIdleThreads);
    // Each running call has a thread, and one more waits for the next call.
    builder.SetResourceQuota(
        grpc::ResourceQuota().SetMaxThreads(static_cast<int>(host.options().max_connections) + 1));
    // By default a second server would share the port, and clients that ping would be cut off.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    server_ = builder.BuildAndStart();
    if (!server_) throw Error(Code::kInUse, fmt::format("cannot listen on {}", address));
    refuser_ = std::thread(RefuseOtherMethods, std::ref(others_), std::ref(*queue_of_others_));
  }

  // A commit that is under way has a moment to be answered. Then stalled streams are cut off.
  ~GrpcServer() override {
    dispatcher_.StopAll();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    refuser_.join();
    queue_of_others_->Shutdown();
  }

 private:
  Dispatcher dispatcher_;
  DataService data_{dispatcher_};
  AdminService admin_{dispatcher_};
  grpc::AsyncGenericService others_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_of_others_;
  std::unique_ptr<grpc::Server> server_;
  std::thread refuser_;
};

}  // namespace

std::unique_ptr<Server> Serve(server::Host& host, const std::string& address,
                              std::string identity) {
  return std::make_unique<GrpcServer>(host, address, std::move(identity));
}

}  // namespace colonnade::bigtable
