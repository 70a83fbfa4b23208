#include "protocols/bigtable/server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <thread>

#include "model/text.h"
#include "protocols/bigtable/running_calls.h"
#include "protocols/bigtable/service.h"

namespace colonnade::bigtable {
namespace {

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
      : running_(host.options().idle_timeout),
        service_(NewService(host, std::move(identity), running_)) {
    constexpr int kMaxMessageBytes = 256 << 20;
    // Threads beyond this many end after each call, and are started again for the next.
    constexpr int kMaxIdleThreads = 64;
    // Debian's Abseil looks for deadlocks at each use of a mutex, of which gRPC has many.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials());
    builder.RegisterService(service_.get());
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
    running_.StopAll();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    refuser_.join();
    queue_of_others_->Shutdown();
  }

 private:
  RunningCalls running_;
  const std::unique_ptr<grpc::Service> service_;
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
