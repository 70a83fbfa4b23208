#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "colonnade/error.h"
#include "net/socket.h"
#include "net/tls.h"
#include "server/session.h"

namespace colonnade::server {

// What a protocol of calls and replies implements to be served by a Listener: the messages of one
// connection. It is used by that connection's thread alone, apart from socket() and
// waiting_since(). Each call throws if the connection is lost, or the client does not speak the
// protocol.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual const net::Socket& socket() const = 0;
  // Returns when the server began to wait for its client, or the end of time while a call runs.
  virtual std::chrono::steady_clock::time_point waiting_since() const = 0;

  // Shakes hands, and returns the name in the client's certificate.
  virtual std::string StartTls(const net::TlsContext& context) = 0;
  // Waits until a whole call has arrived. Throws kLimitExceeded if it is too large to read.
  virtual void Receive() = 0;
  // Runs the call that has arrived as a Request, and replies with its result or its failure.
  virtual void Answer(Session& session) = 0;
  // Answers the call that is arriving with an error, without keeping its body.
  virtual void Refuse(const Error& error) = 0;
  // Ends the connection so that the client still gets what was sent.
  virtual void Linger() = 0;
};

// Makes the transport of a connection that has just been accepted.
using TransportFactory = std::function<std::unique_ptr<Transport>(net::Socket)>;

}  // namespace colonnade::server
