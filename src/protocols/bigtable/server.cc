#include "protocols/bigtable/server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <functional>
#include <thread>

#include "protocols/bigtable/call_threads.h"
#include "protocols/bigtable/rpc.h"
#include "protocols/bigtable/service.h"

namespace colonnade::bigtable {
namespace {

class GrpcServer final : public Server {
 public:
  GrpcServer(server::Host& host, const std::string& address, std::string identity)
      : service_(host, std::move(identity)), threads_(host.options().max_connections) {
    constexpr int kMaxMessageBytes = 256 << 20;
    // Debian's Abseil looks for deadlocks at each use of a mutex, of which gRPC has many.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials());
    builder.RegisterAsyncGenericService(&calls_);
    queue_ = builder.AddCompletionQueue();
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    // By default a second server would share the port, and clients that ping would be cut off.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    // Requests that are still arriving take memory too. One more call than may run is told so.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                               static_cast<int>(host.options().max_connections) + 1);
    server_ = builder.BuildAndStart();
    if (!server_) throw Error(Code::kInUse, fmt::format("cannot listen on {}", address));
    // The queue may be shut down only after the server, and after the last call.
    const auto end = [](const Rpc::Source* unused) {
      unused->queue.Shutdown();
      delete unused;
    };
    source_ = {new Rpc::Source{calls_, *queue_, host.options().idle_timeout,
                               std::bind_front(&GrpcServer::Start, this)},
               end};
    events_ = std::thread(Rpc::HandleEvents, source_);
  }

  // A commit that is under way has a moment to be answered. Then stalled streams are cut off.
  ~GrpcServer() override {
    service_.StopAll();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    source_.reset();
    events_.join();
  }

 private:
  void Start(const std::shared_ptr<Rpc>& rpc) {
    const auto ending = std::make_shared<Ending>();
    if (threads_.TryRun([this, rpc, ending] { *ending = service_.Answer(*rpc); },
                        [rpc, ending] { rpc->Finish(ending->status, ending->last_response); }))
      return;
    rpc->Finish({grpc::StatusCode::RESOURCE_EXHAUSTED,
                 "the server is running as many calls as --max-connections allows"});
  }

  Service service_;
  grpc::AsyncGenericService calls_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::shared_ptr<const Rpc::Source> source_;
  CallThreads threads_;
  std::thread events_;
};

}  // namespace

std::unique_ptr<Server> Serve(server::Host& host, const std::string& address,
                              std::string identity) {
  return std::make_unique<GrpcServer>(host, address, std::move(identity));
}

}  // namespace colonnade::bigtable
