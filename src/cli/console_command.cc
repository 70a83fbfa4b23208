#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cli/awaited_signals.h"
#include "cli/commands.h"
#include "cli/output/output.h"
#include "console/console.h"
#include "io/file.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

// A page that only leads to the link, in a folder that only this user can read. The browser is
// given that file, because every user of the machine can read a program's arguments.
class LinkFile {
 public:
  explicit LinkFile(std::string_view link) {
    if (mkdtemp(folder_.data()) == nullptr) io::FailIo("create", folder_);
    io::File(path(), O_WRONLY | O_CREAT)
        .Write(0,
               fmt::format("<!doctype html><meta http-equiv=refresh content='0; url={}'>", link));
  }
  LinkFile(const LinkFile&) = delete;
  LinkFile& operator=(const LinkFile&) = delete;
  ~LinkFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path() const { return folder_ + "/console.html"; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "colonnade-XXXXXX";
};

// Starts the user's browser, if there is one. It gets none of our streams, files or signals, since
// it may well outlive the console.
void OpenInBrowser(std::string file) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  sigset_t none;
  sigemptyset(&none);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  std::string program = "xdg-open";
  char* const arguments[] = {program.data(), file.data(), nullptr};
  posix_spawnp(nullptr, program.c_str(), &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

}  // namespace

int ConsoleCommand::Run() const {
  // A hangup ends it, unless nohup has started it.
  struct sigaction on_hangup = {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  const AwaitedSignals signals(/*has_hangup=*/on_hangup.sa_handler != SIG_IGN);

  const console::Console console(
      location.Open(), location.connect.empty() ? WithoutSecrets(location.data) : location.connect,
      listen);
  Output(/*raw=*/true).Print(console.Link() + "\n");
  FlushStandardOutput();
  PrintMessage("Open this link in a browser. Whoever has it can use the database. Ctrl-C ends it.");
  std::optional<LinkFile> link_file;
  if (opens_browser) OpenInBrowser(link_file.emplace(console.Link()).path());
  signals.Wait();
  return 0;
}

}  // namespace colonnade::cli
