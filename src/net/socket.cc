#include "net/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdint>
#include <memory>
#include <system_error>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::net {
namespace {

constexpr timeval kConnectTimeout = {.tv_sec = 10, .tv_usec = 0};

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

AddressList Resolve(std::string_view address, Code unknown_host) {
  const size_t colon = address.rfind(':');
  const std::string host = HostOf(address);
  const std::string port(colon == std::string_view::npos ? "" : address.substr(colon + 1));
  uint16_t number = 0;
  const auto [end, failure] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (host.empty() || failure != std::errc() || *end != '\0') {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} is not HOST:PORT with a port from 0 to 65535", Quoted(address)));
  }
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found)) {
    throw Error(unknown_host,
                fmt::format("cannot find the host {}: {}", Quoted(host), gai_strerror(status)));
  }
  return {found, freeaddrinfo};
}

template <class Value>
void SetOption(const Socket& socket, int level, int name, Value value) {
  setsockopt(socket.descriptor(), level, name, &value, sizeof value);
}

void SetUpConnection(const Socket& socket) {
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // A peer that vanishes without a word counts as gone after two minutes.
  SetOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
}

struct Endpoint {
  char host[NI_MAXHOST] = {};
  char port[NI_MAXSERV] = {};
};

Endpoint Describe(int descriptor, decltype(getsockname)* get_name) {
  sockaddr_storage storage = {};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  Endpoint endpoint;
  if (get_name(descriptor, address, &size) == 0) {
    getnameinfo(address, size, endpoint.host, sizeof endpoint.host, endpoint.port,
                sizeof endpoint.port, NI_NUMERICHOST | NI_NUMERICSERV);
  }
  return endpoint;
}

int Poll(int descriptor, short events, std::chrono::milliseconds timeout) {
  pollfd watched = {.fd = descriptor, .events = events, .revents = 0};
  poll(&watched, 1, static_cast<int>(timeout.count()));
  return watched.revents;
}

}  // namespace

std::string HostOf(std::string_view address) {
  const std::string_view host = address.substr(0, address.rfind(':'));
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  return std::string(has_brackets ? host.substr(1, host.size() - 2) : host);
}

Socket Socket::Listen(std::string_view address) {
  const AddressList candidates = Resolve(address, Code::kInvalidArgument);
  int cause = 0;
  for (const addrinfo* it = candidates.get(); it && cause != EADDRINUSE; it = it->ai_next) {
    Socket socket(::socket(it->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(socket.descriptor_, it->ai_addr, it->ai_addrlen) == 0 &&
        listen(socket.descriptor_, SOMAXCONN) == 0) {
      return socket;
    }
    cause = errno;
  }
  throw Error(
      cause == EADDRINUSE ? Code::kInUse : Code::kInvalidArgument,
      fmt::format("cannot listen on {}: {}", address, std::system_category().message(cause)));
}

Socket Socket::Connect(std::string_view address) {
  const AddressList candidates = Resolve(address, Code::kUnavailable);
  int cause = 0;
  for (const addrinfo* it = candidates.get(); it; it = it->ai_next) {
    Socket socket(::socket(it->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    SetOption(socket, SOL_SOCKET, SO_SNDTIMEO, kConnectTimeout);  // It also bounds connect().
    if (TEMP_FAILURE_RETRY(connect(socket.descriptor_, it->ai_addr, it->ai_addrlen)) == 0) {
      SetOption(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{});
      SetUpConnection(socket);
      return socket;
    }
    cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw Error(Code::kUnavailable, fmt::format("cannot connect to {}: {}", address,
                                              std::system_category().message(cause)));
}

Socket::~Socket() {
  if (is_open()) close(descriptor_);
}

Socket Socket::Accept() const {
  Socket socket(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC));
  if (socket.is_open()) SetUpConnection(socket);
  return socket;
}

std::string Socket::LocalAddress() const {
  const Endpoint local = Describe(descriptor_, getsockname);
  const std::string_view host = local.host;
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, local.port)
                                                  : fmt::format("[{}]:{}", host, local.port);
}

std::string Socket::LocalHost() const { return Describe(descriptor_, getsockname).host; }

std::string Socket::PeerHost() const { return Describe(descriptor_, getpeername).host; }

bool Socket::IsLoopback() const {
  const std::string host = LocalHost();
  return host.starts_with("127.") || host == "::1" || host.starts_with("::ffff:127.");
}

size_t Socket::Receive(std::span<std::byte> buffer, bool whole) const {
  const int flags = whole ? MSG_WAITALL : 0;
  return std::max<ssize_t>(
      TEMP_FAILURE_RETRY(recv(descriptor_, buffer.data(), buffer.size(), flags)), 0);
}

bool Socket::Send(std::span<iovec> parts) const {
  while (!parts.empty()) {
    msghdr message = {};
    message.msg_iov = parts.data();
    message.msg_iovlen = std::min<size_t>(parts.size(), IOV_MAX);
    const ssize_t result = TEMP_FAILURE_RETRY(sendmsg(descriptor_, &message, MSG_NOSIGNAL));
    if (result < 0) return false;
    size_t sent = result;
    for (; !parts.empty() && sent >= parts[0].iov_len; parts = parts.subspan(1)) {
      sent -= parts[0].iov_len;
    }
    if (sent > 0) {
      parts[0] = {static_cast<char*>(parts[0].iov_base) + sent, parts[0].iov_len - sent};
    }
  }
  return true;
}

bool Socket::AwaitConnection(std::chrono::milliseconds timeout) const {
  return Poll(descriptor_, POLLIN, timeout) == POLLIN;
}

bool Socket::IsHungUp() const { return Poll(descriptor_, POLLRDHUP, {}) != 0; }

void Socket::HangUp() const { shutdown(descriptor_, SHUT_RDWR); }

void Socket::EndSending() const { shutdown(descriptor_, SHUT_WR); }

void Socket::SetReceiveTimeout(std::chrono::seconds timeout) const {
  SetOption(*this, SOL_SOCKET, SO_RCVTIMEO, timeval{.tv_sec = timeout.count(), .tv_usec = 0});
}

}  // namespace colonnade::net
