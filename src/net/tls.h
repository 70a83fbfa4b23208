#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/options.h"
#include "net/socket.h"

struct ssl_ctx_st;
struct ssl_st;

// TLS 1.2 or later, in which both sides show a certificate.
namespace colonnade::net {

// One side's certificate and key, and whom it trusts. Thread-safe.
class TlsContext {
 public:
  // Returns nullopt if no file is named. Throws kInvalidArgument, naming the file that is wrong.
  static std::optional<TlsContext> Load(const TlsFiles& files);

 private:
  friend class TlsSession;

  TlsContext();

  std::shared_ptr<ssl_ctx_st> context_;
};

// The encryption of one socket, which must outlive it. Not thread-safe.
class TlsSession {
 public:
  // Shakes hands, or throws kUnavailable. A client gives the server's address, whose host the
  // server's certificate must name.
  TlsSession(const TlsContext& context, const Socket& socket, std::string_view server_address);

  // The last common name in the other side's certificate, which is the most specific: a directory
  // writes /CN=Users/CN=ada.
  std::string PeerName() const;

  // As in Socket, but what TLS itself objects to is thrown as kUnavailable.
  size_t Receive(std::span<std::byte> buffer);
  bool Send(std::span<iovec> parts);

 private:
  std::shared_ptr<ssl_st> session_;
};

}  // namespace colonnade::net
