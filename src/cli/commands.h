#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/shell/shell.h"
#include "colonnade/import.h"
#include "protocols/thrift_server.h"
#include "server/host.h"

// The subcommands. Each returns the exit status, or throws what kept it from its work.
namespace colonnade::cli {

struct Location {
  std::string data = {};
  std::string connect = {};  // Instead of `data`.
  Options options = {};

  bool is_directory() const { return connect.empty() && data.find("://") == std::string::npos; }

  std::shared_ptr<Database> Open() const {
    return Database::Open(connect.empty() ? data : "thrift://" + connect, options);
  }
  // For a command that must not make a new database of a mistyped name.
  std::shared_ptr<Database> OpenExisting() const;
};

struct ShellCommand {
  Location location = {};
  ShellOptions options = {};
  bool output_only = false;

  int Run() const;
};

struct ServeCommand {
  Location location = {};
  std::string listen = std::string(thrift::kDefaultAddress);
  std::string http = {};
  std::string bigtable = {};
  std::string bigtable_identity = {};
  server::HostOptions options = {};
  std::string grants_file = {};
  bool allow_shutdown = false;
  bool insecure = false;

  int Run() const;
};

struct ConsoleCommand {
  Location location = {};
  std::string listen = "127.0.0.1:0";
  bool opens_browser = true;

  int Run() const;
};

struct ImportCommand {
  Location location = {};
  import::ImportOptions options = {};

  int Run() const;
};

struct ExportCommand {
  Location location = {};
  std::string source = {};  // A table's name, or a query.
  std::string file = {};
  bool raw = false;
  bool live = false;

  int Run() const;
};

struct WatchCommand {
  Location location = {};
  std::string table = {};
  std::string after = {};
  std::string token_file = {};
  std::optional<double> wait_seconds = {};

  int Run() const;
};

struct CopyCommand {
  std::string from = {};
  std::string to = {};
  std::string path = "/";
  int threads = 4;
  Options options = {};

  int Run() const;
};

struct BackupCommand {
  Location location = {};
  std::string directory = {};
  int keep = 0;

  int Run() const;
};

struct RestoreCommand {
  std::string directory = {};
  std::string destination = {};
  std::optional<int64_t> id = {};

  int Run() const;
};

struct VerifyCommand {
  Location location = {};
  std::string backups = {};  // Instead of a location.

  int Run() const;
};

// Returns the command that the arguments ask for. After --help, or a mistake, that only reports.
std::function<int()> ParseArguments(std::vector<std::string> arguments);

}  // namespace colonnade::cli
