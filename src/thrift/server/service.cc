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
  try {
    handler->second(call, channel, header);
  } catch (const Error& error) {
    channel.SendError(header, error);
  } catch (const apache::thrift::TException& error) {
    channel.Send(header, MessageType::kException,
                 TApplicationException(TApplicationException::PROTOCOL_ERROR, error.what()));
  } catch (const std::exception& error) {
    channel.SendError(header, Error(Code::kExternal, error.what()));
  }
}

}  // namespace colonnade::thrift
