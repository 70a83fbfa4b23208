#include "server/connection.h"

namespace colonnade::server {

Connection::Connection(Host& host, std::unique_ptr<Transport> transport,
                       std::optional<Error> refusal, ThrottledLog& handshake_log)
    : host_(host),
      transport_(std::move(transport)),
      handshake_log_(handshake_log),
      is_refused_(refusal.has_value()),
      thread_([this, refusal = std::move(refusal)] { Run(refusal); }) {}

void Connection::Stop() {
  stop_.request_stop();
  transport_->socket().HangUp();
}

void Connection::StopIfAbandoned() {
  if (is_busy_ && transport_->socket().IsHungUp()) stop_.request_stop();
}

void Connection::Run(const std::optional<Error>& refusal) {
  ++host_.connections();
  try {
    std::string identity = Identify();
    if (refusal) {
      transport_->Refuse(*refusal);
    } else {
      transport_->Refuse(Serve(std::move(identity)));
    }
    transport_->Linger();
  } catch (const std::exception&) {
    transport_->socket().HangUp();  // It was lost, or the client does not speak the protocol.
  }
  --host_.connections();
  has_ended_ = true;
}

std::string Connection::Identify() try {
  const std::optional<net::TlsContext> tls = host_.tls();
  return tls ? transport_->StartTls(*tls) : "";
} catch (const Error& error) {
  if (!is_stopped()) handshake_log_.Warn(error.detail());
  transport_->Linger();
  throw;
}

Error Connection::Serve(std::string identity) {
  const net::Socket& socket = transport_->socket();
  Session session(host_, {std::move(identity), socket.PeerHost(), socket.LocalHost()},
                  stop_.get_token(), [this] { Stop(); });
  while (true) {
    try {
      transport_->Receive();
    } catch (const Error& error) {
      if (error.code() != Code::kLimitExceeded) throw;
      return error;
    }
    has_called_ = true;
    is_busy_ = true;
    transport_->Answer(session);
    is_busy_ = false;
  }
}

}  // namespace colonnade::server
