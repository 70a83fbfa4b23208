#pragma once

#include <optional>
#include <string>
#include <vector>

#include "colonnade/options.h"
#include "net/tls.h"
#include "server/grants.h"

namespace colonnade::server {

// How a server knows its clients, and what it lets them do. The default lets anyone do anything.
struct Security {
  // Reads the files. `grants_file` may be empty, and otherwise needs TLS. Throws an error that
  // names the file or the line that is wrong.
  static Security Load(const TlsFiles& tls_files, const std::string& grants_file);

  // With it, a client is known by the name in its certificate.
  std::optional<net::TlsContext> tls = {};
  // Without them, every client may do anything.
  std::optional<std::vector<Grant>> grants = {};
};

}  // namespace colonnade::server
