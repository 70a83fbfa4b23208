#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "api/log.h"
#include "cli/commands.h"
#include "model/text.h"

namespace colonnade::cli {

int ServeCommand::Run() const {
  // Blocked before any thread starts, so that only sigwait() takes them.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGINT);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  thrift::ServerOptions server_options = options;
  if (allow_shutdown) server_options.on_shutdown = [] { kill(getpid(), SIGTERM); };
  thrift::Socket listener = thrift::Socket::Listen(listen);
  const thrift::Server server(std::move(listener), location.Open(), server_options);
  LogInfo(fmt::format("Colonnade {} serves {} on {}", Version(), WithoutSecrets(location.data),
                      server.address()));
  int received = 0;
  sigwait(&endings, &received);
  LogInfo("stopping");
  return 0;
}

}  // namespace colonnade::cli
