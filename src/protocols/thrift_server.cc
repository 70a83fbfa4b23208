#include "protocols/thrift_server.h"

#include <functional>

#include "protocols/hypertable/methods.h"
#include "protocols/native/methods.h"
#include "server/listener.h"

namespace colonnade::thrift {
namespace {

Service AllMethods(server::Host& host, SharedMutators& shared_mutators) {
  Service service(host.metrics());
  AddCatalogMethods(service);
  AddReadMethods(service);
  AddWriteMethods(service, shared_mutators);
  AddAsyncMethods(service);
  AddHqlMethods(service);
  AddOldNames(service);
  AddLibraryMethods(service);
  AddQueryMethods(service);
  AddSqlMethods(service);
  return service;
}

}  // namespace

struct Server::Parts {
  Parts(server::Host& host, net::Socket socket)
      : shared_mutators(host),
        service(AllMethods(host, shared_mutators)),
        listener(host, std::move(socket), std::bind_front(&Service::NewTransport, &service)) {}

  SharedMutators shared_mutators;
  const Service service;
  server::Listener listener;
};

Server::Server(server::Host& host, net::Socket socket)
    : parts_(std::make_unique<Parts>(host, std::move(socket))) {}

Server::~Server() = default;

std::string Server::address() const { return parts_->listener.address(); }

}  // namespace colonnade::thrift
