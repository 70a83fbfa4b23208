#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "colonnade/error.h"
#include "net/socket.h"
#include "net/tls.h"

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
  explicit Channel(net::Socket socket);
  ~Channel();

  const net::Socket& socket() const { return socket_; }
  // When it was made or last began to send, if no whole message has arrived since. For a server
  // that is how long the client has kept it waiting. Otherwise the end of time.
  std::chrono::steady_clock::time_point waiting_since() const { return waiting_since_; }

  // Shakes hands, as net::TlsSession does, and returns the other side's name.
  std::string StartTls(const net::TlsContext& context, std::string_view server_address = {});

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
  void SendError(const MessageHeader& call, Code code, std::string message);

  // Returns the header of the message that is arriving, without keeping its body, so that it can be
  // refused. It waits only while the peer keeps sending. Nothing can be received after it.
  MessageHeader ReceiveHeaderOnly();
  // Ends the connection so that the peer still gets what was sent. It waits only while the peer
  // keeps sending.
  void Linger();

 private:
  void ReadHeader(MessageHeader& header);
  void Begin(const MessageHeader& header, MessageType type);
  void End();

  net::Socket socket_;
  std::atomic<std::chrono::steady_clock::time_point> waiting_since_ =
      std::chrono::steady_clock::now();
  std::shared_ptr<Frames> frames_;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace colonnade::thrift
