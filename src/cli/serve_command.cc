#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "cli/awaited_signals.h"
#include "cli/commands.h"
#include "exec/log.h"
#include "model/text.h"
#include "protocols/bigtable/server.h"
#include "protocols/http/monitor.h"

namespace colonnade::cli {
namespace {

server::Security LoadSecurity(const ServeCommand& command) {
  return server::Security::Load(command.location.options.tls, command.grants_file);
}

// A file that is wrong changes nothing, so that a typo neither stops the server nor opens it up.
void Reload(const ServeCommand& command, server::Host& host) try {
  if (!host.tls()) return LogInfo("there are no certificates or grants to reload");
  const size_t ended = host.Reload(LoadSecurity(command));
  LogInfo(command.grants_file.empty()
              ? "reloaded the certificates"
              : fmt::format("reloaded the certificates and the grants, and closed {} connections "
                            "that have lost a right",
                            ended));
} catch (const Error& error) {
  LogWarning(fmt::format("the certificates and grants stay as they were: {}", error.what()));
}

// `advice` ends the refusal of an address that other machines can reach, unless that is allowed.
net::Socket Listen(const std::string& address, bool may_be_public, std::string_view advice) {
  net::Socket listener = net::Socket::Listen(address);
  if (may_be_public || listener.IsLoopback()) return listener;
  throw Error(Code::kNotPermitted, fmt::format("anyone who can reach {} {}", address, advice));
}

// For a port that is off, or whose server makes a socket of its own. Returns the address in
// numbers, with the port that the system has picked for a 0.
std::string Checked(const std::string& address, bool may_be_public, std::string_view advice) {
  return address.empty() ? "" : Listen(address, may_be_public, advice).LocalAddress();
}

void CheckBigtable(const ServeCommand& command) {
  if (command.bigtable.empty()) return;
  if (command.grants_file.empty() != command.bigtable_identity.empty()) {
    throw Error(Code::kInvalidArgument,
                "Bigtable's clients do not say who they are, so --bigtable takes --grants and "
                "--bigtable-identity only together");
  }
  if (command.location.data.starts_with("thrift://")) {
    throw Error(Code::kInvalidArgument,
                "--bigtable needs a directory or a cluster as its --data: give it to that server");
  }
}

}  // namespace

int ServeCommand::Run() const {
  const AwaitedSignals signals(/*has_hangup=*/true);
  CheckBigtable(*this);
  server::Security security = LoadSecurity(*this);
  net::Socket listener =
      Listen(listen, insecure || security.tls,
             "could do anything: give --tls-cert, --tls-key and --tls-ca, or else --insecure");
  const std::string http_address =
      Checked(http, insecure, "could read the metrics: give --insecure");
  const std::string bigtable_address = Checked(
      bigtable, insecure, "could read and write Bigtable's tables, even with TLS: give --insecure");

  server::HostOptions host_options = options;
  if (allow_shutdown) host_options.on_shutdown = [] { kill(getpid(), SIGTERM); };
  server::Host host(location.Open(), std::move(host_options), std::move(security));
  const thrift::Server server(host, std::move(listener));
  std::optional<http::Monitor> monitor;
  if (!http.empty()) monitor.emplace(host, http_address);
  const std::unique_ptr<bigtable::Server> bigtable_server =
      bigtable.empty() ? nullptr : bigtable::Serve(host, bigtable_address, bigtable_identity);
  LogInfo(fmt::format("Colonnade {} serves {} on {}", Version(), WithoutSecrets(location.data),
                      server.address()));
  if (monitor) LogInfo(fmt::format("its metrics are at http://{}/metrics", http_address));
  if (bigtable_server)
    LogInfo(fmt::format("Bigtable's clients need BIGTABLE_EMULATOR_HOST={}", bigtable_address));
  while (signals.Wait() == SIGHUP) Reload(*this, host);
  LogInfo("stopping");
  return 0;
}

}  // namespace colonnade::cli
