#include "server/security.h"

#include "colonnade/error.h"
#include "io/data_file.h"

namespace colonnade::server {

Security Security::Load(const TlsFiles& tls_files, const std::string& grants_file) {
  constexpr size_t kMaxGrantsBytes = size_t{16} << 20;
  Security security{.tls = net::TlsContext::Load(tls_files)};
  if (grants_file.empty()) return security;
  if (!security.tls) {
    throw Error(Code::kInvalidArgument,
                "--grants needs --tls-cert, --tls-key and --tls-ca, to know who a client is");
  }
  security.grants = ParseGrants(io::InputFile(grants_file).ReadAll(kMaxGrantsBytes));
  return security;
}

}  // namespace colonnade::server
