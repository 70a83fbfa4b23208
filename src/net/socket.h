#pragma once

#include <sys/uio.h>

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace colonnade::net {

// Returns the host of an address, without brackets.
std::string HostOf(std::string_view address);

// Owns a TCP socket. An address is "HOST:PORT" or "[IPv6]:PORT"; a malformed one throws
// kInvalidArgument.
class Socket {
 public:
  // Throws kInUse if the port is taken.
  static Socket Listen(std::string_view address);
  // Throws kUnavailable.
  static Socket Connect(std::string_view address);

  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket();

  // Returns a connection that is waiting, or else a socket that is not open.
  Socket Accept() const;
  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  std::string LocalAddress() const;
  // Numeric, and without the port.
  std::string LocalHost() const;
  std::string PeerHost() const;

  // Whether only this machine can reach it.
  bool IsLoopback() const;

  // Waits for some bytes or, with `whole`, for all. Returns 0 if the connection has ended.
  size_t Receive(std::span<std::byte> buffer, bool whole) const;
  // Returns false if it has. Changes the parts.
  bool Send(std::span<iovec> parts) const;

  // Returns whether a connection is there to accept. Hanging up ends the wait.
  bool AwaitConnection(std::chrono::milliseconds timeout) const;
  // Whether either side has hung up. It does not wait, and may be called from any thread.
  bool IsHungUp() const;
  // Ends the connection, and with it any thread's wait on the socket.
  void HangUp() const;
  // Tells the peer that nothing more will be sent.
  void EndSending() const;
  void SetReceiveTimeout(std::chrono::seconds timeout) const;

 private:
  int descriptor_;
};

}  // namespace colonnade::net
