#include "console/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>

#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade::console {
namespace {

std::string NewToken() {
  std::array<unsigned char, 24> bytes = {};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw Error(Code::kExternal, "the system has no random numbers for a token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

Gate::Gate(std::string address) : address_(std::move(address)), token_(NewToken()) {}

std::string Gate::Link() const { return fmt::format("http://{}/?token={}", address_, token_); }

bool Gate::IsOwnHost(std::string_view host) const {
  const std::string port = address_.substr(address_.rfind(':'));
  std::string full(host);
  if (port == ":80" && !host.ends_with(port)) full += port;  // Browsers leave the default out.
  return full == address_ || EqualsIgnoringCase(full, "localhost" + port);
}

bool Gate::IsOwnOrigin(std::string_view origin, std::string_view host) {
  return ConsumePrefix(origin, "http://") && EqualsIgnoringCase(origin, host);
}

bool Gate::HasToken(std::string_view authorization) const {
  return ConsumePrefix(authorization, "Bearer ") && authorization.size() == token_.size() &&
         CRYPTO_memcmp(authorization.data(), token_.data(), token_.size()) == 0;
}

}  // namespace colonnade::console
