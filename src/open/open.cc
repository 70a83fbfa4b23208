#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "colonnade/database.h"
#include "engine/mongodb/mongodb_engine.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "open/available_memory.h"
#include "open/location.h"
#include "remote/remote_database.h"
#include "table/local_database.h"

namespace colonnade {
namespace {

Timestamp SystemTime() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

Options Completed(Options options) {
  if (options.memory_bytes == 0) {
    options.memory_bytes = std::max(AvailableMemoryBytes() / 4, kMinMemoryBytes);
  }
  if (options.memory_bytes < kMinMemoryBytes) {
    throw Error(Code::kInvalidArgument,
                fmt::format("a memory budget of {} bytes is too small: the least is {}M",
                            options.memory_bytes, kMinMemoryBytes >> 20));
  }
  if (!options.clock) options.clock = SystemTime;
  return options;
}

}  // namespace

std::shared_ptr<Database> Database::Open(const std::string& location, const Options& options) {
  constexpr std::string_view kRemote = "thrift://";
  const Options completed = Completed(options);
  if (options.read_only && (options.salvage || location.find("://") != std::string::npos)) {
    throw Error(Code::kInvalidArgument,
                "only a directory can be opened read-only, and not for a salvage. A server or a "
                "cluster limits its clients by their grants");
  }
  if (location.starts_with(kRemote)) {
    return thrift::OpenRemoteDatabase(location.substr(kRemote.size()), options.tls);
  }
  if (location.starts_with("mongodb://") || location.starts_with("mongodb+srv://")) {
    return OpenLocalDatabase(OpenMongoDbEngine(location, completed), completed);
  }
  CheckDirectoryLocation(location);
  return OpenLocalDatabase(OpenRocksDbEngine(location, completed), completed);
}

}  // namespace colonnade
