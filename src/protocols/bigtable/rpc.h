#pragma once

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/support/byte_buffer.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace colonnade::bigtable {

// One call of gRPC that has one request. It gives the thread that answers it a blocking interface,
// over the asynchronous one. gRPC's own synchronous server switches threads a dozen times for each
// call, and does not tell a method that its client has gone.
//
// It stays alive until gRPC has done with it, which needs a thread in HandleEvents().
class Rpc : public std::enable_shared_from_this<Rpc> {
 public:
  // Where calls come from, and where they go.
  struct Source {
    grpc::AsyncGenericService& service;
    grpc::ServerCompletionQueue& queue;
    std::chrono::nanoseconds idle_timeout;
    // Gets each call once its request is there, and must see to its Finish() without waiting.
    std::function<void(std::shared_ptr<Rpc>)> on_request;
  };

  // Accepts calls and does their input and output, until the queue has been shut down. Each call
  // holds the source for as long as it may start an operation there.
  static void HandleEvents(std::shared_ptr<const Source> source);

  explicit Rpc(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  // Returns the method's path, as in "/package.Service/Method".
  const std::string& method() const { return context_.method(); }
  // Returns the request, which is not valid if the client has sent none.
  grpc::ByteBuffer& request() { return request_; }
  // Returns a header, or nothing if the call has none such.
  std::string_view Header(std::string_view name) const;
  // Its stop is requested when the client cancels the call or goes, or the deadline passes.
  std::stop_source& stop() { return stop_; }

  // Stops the call's work, and tells the client that it is cancelled. Any thread may call it.
  void Cancel();
  // Sends a response, and waits while the client is behind. Throws kCancelled if the client has
  // gone, or takes nothing for the idle timeout.
  void Send(const grpc::ByteBuffer& response);
  // Ends the call, without waiting. A valid `last` is a response that goes out before the status.
  void Finish(const grpc::Status& status, const grpc::ByteBuffer& last = {});

 private:
  // The tag of an operation, which holds the call while that is under way.
  struct Event {
    void (Rpc::*handle)(bool is_ok) = nullptr;
    std::shared_ptr<Rpc> rpc = {};
  };

  static void Accept(const std::shared_ptr<const Source>& source);
  Event* Await(Event& event, void (Rpc::*handle)(bool is_ok));
  void OnAccepted(bool is_ok);
  void OnRead(bool is_ok);
  void OnSent(bool is_ok);
  void OnDone(bool is_ok);

  const std::shared_ptr<const Source> source_;  // It is first, so that it outlasts the context.
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  grpc::ByteBuffer request_;
  std::stop_source stop_;
  Event step_;  // The accepting, the read and the writes follow one another.
  Event done_;
  std::mutex mutex_;
  std::condition_variable on_sent_;
  std::optional<bool> is_sent_;
};

}  // namespace colonnade::bigtable
