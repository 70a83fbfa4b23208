#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "thrift/server/call.h"
#include "thrift/server/call_metrics.h"
#include "thrift/wire/channel.h"
#include "thrift/wire/method.h"

namespace colonnade::thrift {

// The methods that a server answers. Thread-safe once it is made.
class Service {
 public:
  Service();

  // Reads the arguments of the call whose header has arrived, runs it, and replies with its result
  // or its failure. Throws only if the connection is lost.
  void Answer(Call& call, Channel& channel, const MessageHeader& header) const;

  // Returns the counts and times of the calls so far, in Prometheus's text format.
  std::string Metrics() const;

  // `run(call, arguments)` returns the method's value, if it has one.
  template <class Arguments, class Result, class Run>
  void Add(Method<Arguments, Result> method, Run run) {
    handlers_[method.name].run = [run](Call& call, Channel& channel, const MessageHeader& header) {
      Arguments arguments;
      arguments.read(channel.protocol());
      Result result;
      if constexpr (Method<Arguments, Result>::kReturnsValue) {
        result.success = run(call, arguments);
        result.__isset.success = true;
      } else {
        run(call, arguments);
      }
      channel.Send(header, MessageType::kReply, result);
    };
  }

  // Gives a method a second name, with the same fields.
  void AddAlias(std::string_view alias, std::string_view name) {
    handlers_[alias].run = handlers_.at(name).run;
  }

 private:
  struct Handler {
    std::function<void(Call&, Channel&, const MessageHeader&)> run;
    mutable CallMetrics metrics;
  };

  std::unordered_map<std::string_view, Handler> handlers_;
};

// Each has a file of its own.
void AddCatalogMethods(Service& service);
void AddReadMethods(Service& service);
void AddWriteMethods(Service& service);
void AddAsyncMethods(Service& service);
void AddHqlMethods(Service& service);
void AddOldNames(Service& service);
void AddLibraryMethods(Service& service);
void AddQueryMethods(Service& service);

}  // namespace colonnade::thrift
