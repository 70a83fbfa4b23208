#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "server/request.h"
#include "server/transport.h"
#include "thrift/channel.h"
#include "thrift/method.h"

namespace colonnade::thrift {

using server::Request;

// The methods that a Thrift port answers, by name. Thread-safe once they have all been added.
class Service {
 public:
  explicit Service(server::Metrics& metrics) : metrics_(metrics) {}

  // Has `run(request, arguments)` answer a method. It returns the method's value, if that has one.
  template <class Arguments, class Result, class Run>
  void Add(Method<Arguments, Result> method, Run run) {
    Add(method.name, method.is_hypertable,
        [run](Request& request, Channel& channel, const MessageHeader& header) {
          Arguments arguments;
          arguments.read(channel.protocol());
          Result result;
          if constexpr (Method<Arguments, Result>::kReturnsValue) {
            result.success = run(request, arguments);
            result.__isset.success = true;
          } else {
            run(request, arguments);
          }
          channel.Send(header, MessageType::kReply, result);
        });
  }

  // Gives a method that has been added a second name, with the same fields.
  void AddAlias(std::string_view alias, std::string_view name);

  // Returns the transport that answers a connection with these methods, which must outlive it.
  std::unique_ptr<server::Transport> NewTransport(net::Socket socket) const;

 private:
  class Transport;

  // Reads the arguments of a call whose header has arrived, runs it, and sends its result.
  using Body = std::function<void(Request&, Channel&, const MessageHeader&)>;

  struct Handler {
    Body body;
    bool is_hypertable;
    std::unique_ptr<server::Metrics::Method> metrics;
  };

  void Add(std::string_view name, bool is_hypertable, Body body);

  server::Metrics& metrics_;
  std::unordered_map<std::string_view, Handler> handlers_;
};

}  // namespace colonnade::thrift
