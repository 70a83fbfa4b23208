#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "protocols/bigtable/call.h"
#include "protocols/bigtable/rpc.h"
#include "server/host.h"

namespace colonnade::bigtable {

// How a call is to be finished.
struct Ending {
  grpc::Status status;
  grpc::ByteBuffer last_response;  // It is not valid if all have been sent.
};

// The methods of both of Bigtable's services, which run as requests of the host under one identity.
// Calls share no state, so each has a session of its own. Thread-safe.
class Service {
 public:
  // The host must outlive it.
  Service(server::Host& host, std::string identity);

  // Runs a call's method, and sends all that it has to wait for.
  Ending Answer(Rpc& rpc);
  // Asks every call to stop, and every later one.
  void StopAll() { stopping_.request_stop(); }

 private:
  using SendAny = Send<google::protobuf::Message>;

  struct Method {
    Method(server::Metrics& all, const std::string& name) : metrics(all, name) {}

    server::Metrics::Method metrics;
    std::function<void(const Call&, grpc::ByteBuffer& request, SendAny)> run;
  };

  template <class In, class Out>
  void Add(const std::string& path, void (*answer)(const Call&, const In&, Out&));
  template <class In, class Out>
  void Add(const std::string& path, void (*answer)(const Call&, const In&, Send<Out>));
  template <class In>
  void AddParsed(const std::string& path, std::function<void(const Call&, const In&, SendAny)> run);

  // Returns the last response, unless that has been sent. Throws what the method throws.
  grpc::ByteBuffer Run(Rpc& rpc);

  server::Host& host_;
  const std::string identity_;
  IdempotencyTokens tokens_;
  std::stop_source stopping_;
  absl::flat_hash_map<std::string, std::unique_ptr<Method>> methods_;  // By path.
};

}  // namespace colonnade::bigtable
