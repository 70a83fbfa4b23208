#include "thrift/channel.h"

#include <fmt/core.h>
#include <thrift/protocol/TBinaryProtocol.h>

#include "Client_types.h"
#include "thrift/frames.h"
#include "thrift/limits.h"

namespace colonnade::thrift {
namespace {

using apache::thrift::protocol::TMessageType;
using apache::thrift::protocol::TType;

constexpr std::chrono::seconds kPatienceWhenEnding(1);

// Generated code sizes a list before it reads the entries, and the stock protocol lets a list of
// structs claim any number of them.
class BoundedProtocol final : public apache::thrift::protocol::TBinaryProtocolT<Frames> {
 public:
  using TBinaryProtocolT::TBinaryProtocolT;

  uint32_t readListBegin_virt(TType& type, uint32_t& size) override {
    const uint32_t bytes = readListBegin(type, size);
    CheckEntries(size);
    return bytes;
  }

  uint32_t readMapBegin_virt(TType& key_type, TType& value_type, uint32_t& size) override {
    const uint32_t bytes = readMapBegin(key_type, value_type, size);
    CheckEntries(size);
    return bytes;
  }

 private:
  void CheckEntries(uint32_t size) const {
    trans_->checkReadBytesAvailable(size);
    if (size <= kMaxListSize) return;
    throw Error(Code::kLimitExceeded,
                fmt::format("a list of {} entries is past the limit of {}: send it in parts", size,
                            kMaxListSize));
  }
};

}  // namespace

Channel::Channel(net::Socket socket)
    : socket_(std::move(socket)),
      frames_(std::make_shared<Frames>(socket_)),
      protocol_(std::make_unique<BoundedProtocol>(frames_)) {}

Channel::~Channel() = default;

std::string Channel::StartTls(const net::TlsContext& context, std::string_view server_address) {
  auto session = std::make_unique<net::TlsSession>(context, socket_, server_address);
  std::string name = session->PeerName();
  frames_->Secure(std::move(session));
  return name;
}

void Channel::Receive(MessageHeader& header) {
  frames_->Receive();
  waiting_since_ = std::chrono::steady_clock::time_point::max();
  ReadHeader(header);
}

void Channel::ReadHeader(MessageHeader& header) {
  TMessageType type = TMessageType::T_CALL;
  protocol_->readMessageBegin(header.method, type, header.sequence);
  header.type = static_cast<MessageType>(type);
}

void Channel::Begin(const MessageHeader& header, MessageType type) {
  frames_->Begin();
  protocol_->writeMessageBegin(header.method, static_cast<TMessageType>(type), header.sequence);
}

void Channel::End() {
  waiting_since_ = std::chrono::steady_clock::now();
  frames_->Send();
}

void Channel::SendError(const MessageHeader& call, Code code, std::string message) {
  Hypertable::ThriftGen::ClientException exception;
  exception.code = static_cast<int32_t>(code);
  exception.message = std::move(message);
  // Every method declares the exception as field 1 of its result.
  Begin(call, MessageType::kReply);
  protocol_->writeFieldBegin("e", TType::T_STRUCT, 1);
  exception.write(protocol());
  protocol_->writeFieldStop();
  End();
}

MessageHeader Channel::ReceiveHeaderOnly() {
  socket_.SetReceiveTimeout(kPatienceWhenEnding);
  frames_->ReceiveStart();
  MessageHeader call;
  ReadHeader(call);
  return call;
}

void Channel::Linger() {
  socket_.SetReceiveTimeout(kPatienceWhenEnding);
  socket_.EndSending();
  // Closing with bytes unread would reset the connection, and the peer would never see the error.
  frames_->Drain();
}

}  // namespace colonnade::thrift
