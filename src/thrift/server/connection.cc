#include "thrift/server/connection.h"

namespace colonnade::thrift {

Connection::Connection(Socket socket, ServerState& server, const Service& service,
                       std::optional<Error> refusal)
    : channel_(std::move(socket)),
      server_(server),
      is_refused_(refusal.has_value()),
      thread_([this, &service, refusal = std::move(refusal)] { Run(service, refusal); }) {}

void Connection::Stop() {
  stop_.request_stop();
  channel_.socket().HangUp();
}

void Connection::StopIfAbandoned() {
  if (is_busy_ && channel_.socket().IsHungUp()) stop_.request_stop();
}

void Connection::Run(const Service& service, const std::optional<Error>& refusal) {
  try {
    const std::string identity = Identify();
    channel_.Refuse(refusal ? *refusal : Serve(service, identity));
  } catch (const std::exception&) {
    channel_.socket().HangUp();  // It was lost, or the client does not speak Thrift.
  }
  has_ended_ = true;
}

std::string Connection::Identify() try {
  return server_.options.tls ? channel_.StartTls(*server_.options.tls) : "";
} catch (const Error& error) {
  if (!is_stopped()) server_.handshake_log.Warn(error.detail());
  channel_.Linger();
  throw;
}

Error Connection::Serve(const Service& service, const std::string& identity) {
  Call call(server_, channel_.socket(), stop_.get_token(), identity);
  for (MessageHeader header;; is_busy_ = false) {
    try {
      channel_.Receive(header);
    } catch (const Error& error) {
      if (error.code() != Code::kLimitExceeded) throw;
      return error;
    }
    has_called_ = true;
    is_busy_ = true;
    service.Answer(call, channel_, header);
  }
}

}  // namespace colonnade::thrift
