#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.h"
#include "cli/monitor.h"
#include "exec/log.h"
#include "hql/formats/data_file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

constexpr size_t kMaxGrantsBytes = size_t{16} << 20;

thrift::ServerOptions OptionsOf(const ServeCommand& command) {
  thrift::ServerOptions options = command.options;
  if (command.allow_shutdown) options.on_shutdown = [] { kill(getpid(), SIGTERM); };
  options.tls = thrift::TlsContext::Load(command.location.options.tls);
  if (command.grants_file.empty()) return options;
  if (!options.tls) {
    throw Error(Code::kInvalidArgument,
                "--grants needs --tls-cert, --tls-key and --tls-ca, to know who a client is");
  }
  options.grants =
      access::ParseGrants(hql::InputFile(command.grants_file).ReadAll(kMaxGrantsBytes));
  return options;
}

// `advice` ends the refusal of an address that other machines can reach, unless that is allowed.
thrift::Socket Listen(const std::string& address, bool may_be_public, std::string_view advice) {
  thrift::Socket listener = thrift::Socket::Listen(address);
  if (may_be_public || listener.IsLoopback()) return listener;
  throw Error(Code::kNotPermitted, fmt::format("anyone who can reach {} {}", address, advice));
}

}  // namespace

int ServeCommand::Run() const {
  // Blocked before any thread starts, so that only sigwait() takes them.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGINT);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file that may not grow is an error like a full disk.

  const thrift::ServerOptions server_options = OptionsOf(*this);
  thrift::Socket listener =
      Listen(listen, insecure || server_options.tls,
             "could do anything: give --tls-cert, --tls-key and --tls-ca, or else --insecure");
  // The monitor makes a socket of its own, so this one only checks the address.
  const std::string http_address =
      http.empty()
          ? ""
          : Listen(http, insecure, "could read the metrics: give --insecure").LocalAddress();

  const std::shared_ptr<Database> database = location.Open();
  const thrift::Server server(std::move(listener), database, server_options);
  std::optional<Monitor> monitor;
  if (!http.empty()) monitor.emplace(http_address, *database, server);
  LogInfo(fmt::format("Colonnade {} serves {} on {}", Version(), WithoutSecrets(location.data),
                      server.address()));
  if (monitor) LogInfo(fmt::format("its metrics are at http://{}/metrics", http_address));
  int received = 0;
  sigwait(&endings, &received);
  LogInfo("stopping");
  return 0;
}

}  // namespace colonnade::cli
