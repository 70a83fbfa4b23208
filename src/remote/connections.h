#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "Client_types.h"
#include "colonnade/internal/process_owner.h"
#include "thrift/channel.h"
#include "thrift/method.h"

namespace colonnade::thrift {

// The connections of one client to one server, which share their handles. A call takes one that is
// idle, or opens another, and is never repeated. In a child of fork(), whose sockets are the
// parent's, every call throws. Thread-safe.
class Connections {
 public:
  // Hypertable has no sessions, and shares handles among all connections from an address.
  enum class Peer : uint8_t { kColonnade, kHypertable };

  // Throws kUnavailable, or kProtocolError if the server answers and is not what is expected.
  Connections(std::string address, Peer peer, const TlsFiles& tls = {});
  ~Connections();

  const ProcessOwner& owner() const { return owner_; }

  // `fill` sets the arguments. Returns the method's value, or throws its error or kUnavailable. A
  // request to stop closes the connection, which ends the server's work, and throws kCancelled.
  template <class Arguments, class Result, class Fill>
  auto Call(Method<Arguments, Result> method, Fill fill, const std::stop_token& stop = {}) {
    Arguments arguments;
    fill(arguments);
    Result result;
    Use([&](Channel& channel) { Exchange(channel, method.name, arguments, result); }, stop);
    if (result.__isset.e) Throw(result.e);
    if constexpr (Method<Arguments, Result>::kReturnsValue) return std::move(result.success);
  }

  // Calls the first method or, unless `transaction` is 0, the second, which takes that too.
  template <class OfDatabase, class OfTransaction, class Fill>
  auto CallWithin(int64_t transaction, OfDatabase of_database, OfTransaction of_transaction,
                  Fill fill) {
    if (transaction == 0) return Call(of_database, fill);
    return Call(of_transaction, [&](auto& in) {
      in.transaction = transaction;
      fill(in);
    });
  }

 private:
  template <class Arguments, class Result>
  static void Exchange(Channel& channel, std::string_view method, const Arguments& arguments,
                       Result& result) {
    channel.Send({std::string(method)}, MessageType::kCall, arguments);
    AwaitReply(channel);
    result.read(channel.protocol());
  }
  static void AwaitReply(Channel& channel);
  [[noreturn]] static void Throw(const ht::ClientException& exception);

  void Use(absl::FunctionRef<void(Channel&)> exchange, const std::stop_token& stop);
  std::unique_ptr<Channel> Acquire();
  std::unique_ptr<Channel> Connect() const;

  const ProcessOwner owner_;
  const std::string address_;
  const std::string session_;  // Empty for Hypertable.
  const std::optional<net::TlsContext> tls_;
  std::mutex mutex_;
  // It carries no call, so the handles outlast the closing of any other connection.
  std::unique_ptr<Channel> anchor_;
  std::vector<std::unique_ptr<Channel>> idle_;
};

inline constexpr auto kNoArguments = [](auto& /*arguments*/) {};

// Something that the server holds for this client until this object is destroyed, in the process
// that made it.
class RemoteHandle {
 public:
  // The id 0 stands for nothing.
  RemoteHandle(std::shared_ptr<Connections> server, int64_t id)
      : server_(std::move(server)), id_(id) {}
  RemoteHandle(RemoteHandle&& other) noexcept
      : server_(std::move(other.server_)), id_(std::exchange(other.id_, 0)) {}
  ~RemoteHandle();

  const std::shared_ptr<Connections>& server() const { return server_; }
  int64_t id() const { return id_; }

 private:
  std::shared_ptr<Connections> server_;
  int64_t id_;
};

}  // namespace colonnade::thrift
