#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "colonnade/error.h"
#include "thrift/wire/socket.h"
#include "thrift/wire/tls.h"

namespace apache::thrift::protocol {
class TProtocol;
}

namespace colonnade::thrift {

class Frames;
using Protocol = apache::thrift::protocol::TProtocol;

// The numbers are Thrift's.
enum class MessageType : uint8_t { kCall = 1, kReply = 2, kException = 3 };

struct MessageHeader {
  std::string method;
  MessageType type = MessageType::kCall;
  int32_t sequence = 0;
};

// One connection that carries framed messages of Thrift's binary protocol. A lost connection
// throws kUnavailable, a malformed message kProtocolError or a TException, and one past the limits
// of limits.h kLimitExceeded. One thread at a time, apart from socket() and waiting_since().
class Channel {
 public:
  explicit Channel(Socket socket);
  ~Channel();

  const Socket& socket() const { return socket_; }
  // When it was made or last began to send, if no whole message has arrived since. For a server
  // that is how long the client has kept it waiting. Otherwise the end of time.
  std::chrono::steady_clock::time_point waiting_since() const { return waiting_since_; }

  // Shakes hands, as TlsSession does, and returns the other side's name.
  std::string StartTls(const TlsContext& context, std::string_view server_address = {});

  // Waits for a message, whose body is then read from protocol().
  void Receive(MessageHeader& header);
  Protocol* protocol() const { return protocol_.get(); }

  // Sends a generated struct as the body of a message.
  template <class Body>
  void Send(const MessageHeader& header, MessageType type, const Body& body) {
    Begin(header, type);
    body.write(protocol());
    End();
  }

  // Answers a call of any method with a ClientException.
  void SendError(const MessageHeader& call, const Error& error);

  // Answers the call that is arriving with an error, without keeping its body, and ends the
  // connection. It waits only while the peer keeps sending.
  void Refuse(const Error& error);
  // Ends the connection so that the peer still gets what was sent, and waits in the same way.
  void Linger();

 private:
  void ReadHeader(MessageHeader& header);
  void Begin(const MessageHeader& header, MessageType type);
  void End();

  Socket socket_;
  std::atomic<std::chrono::steady_clock::time_point> waiting_since_ =
      std::chrono::steady_clock::now();
  std::shared_ptr<Frames> frames_;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace colonnade::thrift
