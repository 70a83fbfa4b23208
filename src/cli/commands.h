#pragma once

#include <cstddef>
#include <string>

#include "cli/shell/shell.h"
#include "thrift/server/server.h"

// The subcommands. Each returns the exit status, or throws what kept it from starting.
namespace colonnade::cli {

struct Location {
  std::string data = {};
  std::string connect = {};  // Instead of `data`.
  size_t memory_bytes = 0;

  std::shared_ptr<Database> Open() const {
    return Database::Open(connect.empty() ? data : "thrift://" + connect,
                          {.memory_bytes = memory_bytes});
  }
};

struct ShellCommand {
  Location location = {};
  ShellOptions options = {};
  bool output_only = false;

  int Run() const;
};

struct CopyCommand {
  std::string from = {};
  std::string to = {};
  std::string path = "/";
  int threads = 4;
  size_t memory_bytes = 0;

  int Run() const;
};

struct ServeCommand {
  Location location = {};
  std::string listen = std::string(thrift::kDefaultAddress);
  thrift::ServerOptions options = {};
  bool allow_shutdown = false;

  int Run() const;
};

}  // namespace colonnade::cli
