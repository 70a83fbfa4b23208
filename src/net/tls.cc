#include "net/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstring>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::net {
namespace {

// How long the other side may stay silent during the handshake.
constexpr std::chrono::seconds kHandshakePatience(10);

// Returns the first of OpenSSL's errors on this thread, and clears them.
std::string TakeReason() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  const char* const reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection ended";
}

const Socket& SocketOf(BIO* bio) { return *static_cast<const Socket*>(BIO_get_data(bio)); }

// OpenSSL's own sockets raise SIGPIPE, which a library may not do to its program.
const BIO_METHOD* SocketMethod() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket");
    BIO_meth_set_read_ex(made, [](BIO* bio, char* bytes, size_t size, size_t* received) -> int {
      *received = SocketOf(bio).Receive(std::as_writable_bytes(std::span(bytes, size)), false);
      return *received != 0;
    });
    BIO_meth_set_write_ex(made, [](BIO* bio, const char* bytes, size_t size, size_t* sent) -> int {
      iovec part = {const_cast<char*>(bytes), size};
      *sent = size;
      return SocketOf(bio).Send({&part, 1});
    });
    BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int command, long /*number*/, void* /*data*/) -> long {
      return command == BIO_CTRL_FLUSH;
    });
    return made;
  }();
  return method;
}

// Has a client demand a certificate for `host`, and tell a proxy in between which host it wants.
bool AskForHost(SSL* session, const std::string& host) {
  ASN1_OCTET_STRING* const address = a2i_IPADDRESS(host.c_str());
  const bool is_name = address == nullptr;  // SNI may not carry an address.
  ASN1_OCTET_STRING_free(address);
  return SSL_set1_host(session, host.c_str()) == 1 &&
         (!is_name || SSL_set_tlsext_host_name(session, host.c_str()) == 1);
}

}  // namespace

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {}

std::optional<TlsContext> TlsContext::Load(const TlsFiles& files) {
  if (files.empty()) return std::nullopt;
  if (files.certificate.empty() || files.key.empty() || files.authority.empty()) {
    throw Error(Code::kInvalidArgument, "TLS needs a certificate, its key and an authority");
  }
  const auto check = [](int outcome, std::string_view what, const std::string& file) {
    if (outcome == 1) return;
    throw Error(Code::kInvalidArgument,
                fmt::format("cannot use the TLS {} {}: {}", what, Quoted(file), TakeReason()));
  };
  TlsContext loaded;
  SSL_CTX* const context = loaded.context_.get();
  check(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()), "certificate",
        files.certificate);
  check(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM), "key",
        files.key);
  check(SSL_CTX_check_private_key(context), "key", files.key);
  check(SSL_CTX_load_verify_file(context, files.authority.c_str()), "authority", files.authority);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // Each connection proves who it is afresh, and once.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_read_ahead(context, 1);
  return loaded;
}

TlsSession::TlsSession(const TlsContext& context, const Socket& socket,
                       std::string_view server_address)
    : session_(SSL_new(context.context_.get()), SSL_free) {
  SSL* const session = session_.get();
  BIO* const bio = BIO_new(SocketMethod());
  BIO_set_data(bio, const_cast<Socket*>(&socket));
  BIO_set_init(bio, 1);
  SSL_set_bio(session, bio, bio);
  const bool is_client = !server_address.empty();
  socket.SetReceiveTimeout(kHandshakePatience);
  ERR_clear_error();
  if (is_client ? !AskForHost(session, HostOf(server_address)) || SSL_connect(session) != 1
                : SSL_accept(session) != 1) {
    const bool has_stalled = ERR_peek_error() == 0 && !socket.IsHungUp();
    const std::string reason = has_stalled ? "the handshake timed out" : TakeReason();
    const long verdict = SSL_get_verify_result(session);
    throw Error(
        Code::kUnavailable,
        fmt::format("TLS with {} failed: {}",
                    is_client ? std::string(server_address) : socket.PeerHost(),
                    verdict == X509_V_OK ? reason : X509_verify_cert_error_string(verdict)));
  }
  socket.SetReceiveTimeout({});
}

std::string TlsSession::PeerName() const {
  const X509_NAME* const subject = X509_get_subject_name(SSL_get0_peer_certificate(session_.get()));
  int at = -1;
  for (int next = -1; (next = X509_NAME_get_index_by_NID(subject, NID_commonName, next)) >= 0;) {
    at = next;
  }
  unsigned char* text = nullptr;
  const int size = at < 0 ? 0
                          : ASN1_STRING_to_UTF8(
                                &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
  std::string name(text, text + std::max(size, 0));
  OPENSSL_free(text);
  return name;
}

size_t TlsSession::Receive(std::span<std::byte> buffer) {
  size_t received = 0;
  if (SSL_read_ex(session_.get(), buffer.data(), buffer.size(), &received) == 1) return received;
  if (ERR_peek_error() == 0) return 0;
  throw Error(Code::kUnavailable, "TLS failed: " + TakeReason());
}

bool TlsSession::Send(std::span<iovec> parts) {
  for (const iovec& part : parts) {
    size_t sent = 0;
    if (SSL_write_ex(session_.get(), part.iov_base, part.iov_len, &sent) == 1) continue;
    ERR_clear_error();
    return false;
  }
  return true;
}

}  // namespace colonnade::net
