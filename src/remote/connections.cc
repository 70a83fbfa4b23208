#include "remote/connections.h"

#include <fmt/core.h>
#include <thrift/TApplicationException.h>

#include <tuple>

#include "ColonnadeService.h"
#include "exec/task.h"
#include "hypertable/errors.h"
#include "model/guid.h"
#include "model/text.h"

namespace colonnade::thrift {
namespace {

constexpr size_t kMaxIdleConnections = 16;
constexpr std::chrono::seconds kGreetingTimeout(10);

}  // namespace

Connections::Connections(std::string address, Peer peer, const TlsFiles& tls)
    : address_(std::move(address)),
      session_(peer == Peer::kColonnade ? NewGuid() : ""),
      tls_(net::TlsContext::Load(tls)),
      anchor_(Connect()) {}

Connections::~Connections() {
  if (owner_.is_inherited()) {
    // Another thread of the parent may have been changing the pool, which is then unsafe to free.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) return;
    std::ignore = anchor_.release();
    std::construct_at(&idle_);  // Forgets the old vector.
    return;
  }
  // Closing would not end a connection of which a child has a copy.
  anchor_->socket().HangUp();
  for (const std::unique_ptr<Channel>& channel : idle_) channel->socket().HangUp();
}

void Connections::AwaitReply(Channel& channel) {
  MessageHeader reply;
  channel.Receive(reply);
  if (reply.type == MessageType::kReply) return;
  apache::thrift::TApplicationException exception;
  exception.read(channel.protocol());
  throw Error(Code::kProtocolError, fmt::format("the server answered: {}", exception.what()));
}

void Connections::Throw(const ht::ClientException& exception) {
  const Code code{exception.code};
  // The message starts with a text for the code, in the words of the method's service.
  std::string_view detail = hypertable::DetailOf(code, exception.message);
  ConsumePrefix(detail, Error(code, "").what());
  throw Error(code, detail);
}

void Connections::Use(absl::FunctionRef<void(Channel&)> exchange, const std::stop_token& stop) {
  owner_.Check();
  ThrowIfStopped(stop);
  std::unique_ptr<Channel> channel = Acquire();
  try {
    const std::stop_callback hang_up(stop, [&] {
      // A child that stops its copy of the token must not end the parent's call.
      if (!owner_.is_inherited()) channel->socket().HangUp();
    });
    exchange(*channel);
  } catch (const Error& error) {
    ThrowIfStopped(stop);
    throw Error(error.code(), fmt::format("{} (server {})", error.detail(), address_));
  } catch (const apache::thrift::TException& error) {
    throw Error(Code::kProtocolError, fmt::format("{} (server {})", error.what(), address_));
  }
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(channel));
}

std::unique_ptr<Channel> Connections::Acquire() {
  std::unique_lock lock(mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<Channel> channel = std::move(idle_.back());
    idle_.pop_back();
    if (!channel->socket().IsHungUp()) return channel;
  }
  if (anchor_->socket().IsHungUp()) anchor_ = Connect();
  lock.unlock();
  return Connect();
}

std::unique_ptr<Channel> Connections::Connect() const {
  auto channel = std::make_unique<Channel>(net::Socket::Connect(address_));
  if (tls_) channel->StartTls(*tls_, address_);
  if (session_.empty()) return channel;
  rpc::ColonnadeService_session_join_args arguments;
  arguments.name = session_;
  rpc::ColonnadeService_session_join_result result;
  channel->socket().SetReceiveTimeout(kGreetingTimeout);
  try {
    Exchange(*channel, "session_join", arguments, result);
  } catch (const std::exception& error) {
    const auto* const ours = dynamic_cast<const Error*>(&error);
    throw Error(ours != nullptr && ours->code() == Code::kProtocolError ? Code::kProtocolError
                                                                        : Code::kUnavailable,
                fmt::format("{} does not answer as a Colonnade server{}: {}", address_,
                            tls_ ? " to this certificate" : ", or needs TLS", error.what()));
  }
  if (result.__isset.e) Throw(result.e);
  channel->socket().SetReceiveTimeout({});
  return channel;
}

RemoteHandle::~RemoteHandle() {
  if (id_ == 0 || server_->owner().is_inherited()) return;
  try {
    server_->Call(COLONNADE_METHOD(handle_close), [this](auto& in) { in.handle = id_; });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it ends with the connections anyway.
  }
}

}  // namespace colonnade::thrift
