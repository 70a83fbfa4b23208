#include "thrift/server/service.h"

#include <fmt/core.h>
#include <thrift/TApplicationException.h>

#include "model/text.h"

namespace colonnade::thrift {

Service::Service() {
  for (const auto add : {AddCatalogMethods, AddReadMethods, AddWriteMethods, AddAsyncMethods,
                         AddHqlMethods, AddOldNames, AddLibraryMethods, AddQueryMethods}) {
    add(*this);
  }
}

void Service::Answer(Call& call, Channel& channel, const MessageHeader& header) const {
  using apache::thrift::TApplicationException;
  const auto handler = handlers_.find(header.method);
  if (handler == handlers_.end() || header.type != MessageType::kCall) {
    return channel.Send(
        header, MessageType::kException,
        TApplicationException(TApplicationException::UNKNOWN_METHOD,
                              fmt::format("there is no method {}", Quoted(header.method))));
  }
  const auto start = std::chrono::steady_clock::now();
  bool has_failed = true;
  try {
    call.RequireAnyGrant();
    handler->second.run(call, channel, header);
    has_failed = false;
  } catch (const Error& error) {
    channel.SendError(header, error);
  } catch (const apache::thrift::TException& error) {
    channel.Send(header, MessageType::kException,
                 TApplicationException(TApplicationException::PROTOCOL_ERROR, error.what()));
  } catch (const std::exception& error) {
    channel.SendError(header, Error(Code::kExternal, error.what()));
  }
  handler->second.metrics.Add(std::chrono::steady_clock::now() - start, has_failed);
}

std::string Service::Metrics() const {
  std::string times =
      "# HELP colonnade_call_seconds Thrift calls, from their arrival to their reply.\n"
      "# TYPE colonnade_call_seconds histogram\n";
  std::string failures =
      "# HELP colonnade_call_failures_total Thrift calls that were answered with an error.\n"
      "# TYPE colonnade_call_failures_total counter\n";
  for (const auto& [method, handler] : handlers_) {
    handler.metrics.AppendTimes("colonnade_call_seconds", method, times);
    handler.metrics.AppendFailures("colonnade_call_failures_total", method, failures);
  }
  return times + failures;
}

}  // namespace colonnade::thrift
