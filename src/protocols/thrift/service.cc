#include "protocols/thrift/service.h"

#include <fmt/core.h>
#include <thrift/TApplicationException.h>

#include <cassert>

#include "hypertable/errors.h"
#include "model/text.h"

namespace colonnade::thrift {

class Service::Transport final : public server::Transport {
 public:
  Transport(const Service& service, net::Socket socket)
      : service_(service), channel_(std::move(socket)) {}

  const net::Socket& socket() const override { return channel_.socket(); }
  std::chrono::steady_clock::time_point waiting_since() const override {
    return channel_.waiting_since();
  }
  std::string StartTls(const net::TlsContext& context) override {
    return channel_.StartTls(context);
  }
  void Receive() override { channel_.Receive(call_); }
  void Linger() override { channel_.Linger(); }

  void Answer(server::Session& session) override {
    const Handler* const handler = FindHandler();
    if (handler == nullptr || call_.type != MessageType::kCall) {
      return SendException(Exception::UNKNOWN_METHOD,
                           fmt::format("there is no method {}", Quoted(call_.method)));
    }
    try {
      Request::Run(session, *handler->metrics,
                   [&](Request& request) { handler->body(request, channel_, call_); });
    } catch (const Error& error) {
      SendError(error);
    } catch (const apache::thrift::TException& error) {
      SendException(Exception::PROTOCOL_ERROR, error.what());
    } catch (const std::exception& error) {
      SendError(Error(Code::kExternal, error.what()));
    }
  }

  void Refuse(const Error& error) override {
    call_ = channel_.ReceiveHeaderOnly();
    SendError(error);
  }

 private:
  using Exception = apache::thrift::TApplicationException;

  const Handler* FindHandler() const {
    const auto found = service_.handlers_.find(call_.method);
    return found == service_.handlers_.end() ? nullptr : &found->second;
  }

  void SendError(const Error& error) {
    const Handler* const handler = FindHandler();
    const bool is_hypertable = handler != nullptr && handler->is_hypertable;
    channel_.SendError(call_, error.code(),
                       is_hypertable ? hypertable::MessageOf(error) : error.what());
  }

  // Reports a fault of the message itself, in Thrift's own way.
  void SendException(Exception::TApplicationExceptionType type, const std::string& message) {
    channel_.Send(call_, MessageType::kException, Exception(type, message));
  }

  const Service& service_;
  Channel channel_;
  MessageHeader call_;
};

void Service::Add(std::string_view name, bool is_hypertable, Body body) {
  assert(!handlers_.contains(name));
  handlers_.emplace(
      name, Handler{std::move(body), is_hypertable,
                    std::make_unique<server::Metrics::Method>(metrics_, std::string(name))});
}

void Service::AddAlias(std::string_view alias, std::string_view name) {
  const Handler& original = handlers_.at(name);
  Add(alias, original.is_hypertable, original.body);
}

std::unique_ptr<server::Transport> Service::NewTransport(net::Socket socket) const {
  return std::make_unique<Transport>(*this, std::move(socket));
}

}  // namespace colonnade::thrift
