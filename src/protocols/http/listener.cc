#include "protocols/http/listener.h"

#include <fmt/core.h>
#include <httplib.h>

#include "colonnade/error.h"
#include "model/text.h"
#include "net/socket.h"

namespace colonnade::http {

Listener::Listener(httplib::Server& server, std::string_view address) : server_(server) {
  // httplib's own choice is SO_REUSEPORT, which lets another process take some of the calls.
  server_.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // With one request for each connection, the unread body of a refused one is never taken for the
  // next.
  server_.set_keep_alive_max_count(1);
  server_.set_keep_alive_timeout(1);
  const auto port = ParseInteger(address.substr(address.rfind(':') + 1));
  if (!server_.bind_to_port(net::HostOf(address), static_cast<int>(port.value())))
    throw Error(Code::kInUse, fmt::format("cannot listen on {}", address));
  thread_ = std::jthread([this] { server_.listen_after_bind(); });
  while (!server_.is_running()) std::this_thread::yield();  // Until then it cannot be stopped.
}

Listener::~Listener() { server_.stop(); }

}  // namespace colonnade::http
