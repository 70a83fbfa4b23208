#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "model/path.h"
#include "server/request.h"

// Hypertable's methods name a table by the id of an open namespace and a name beneath that.
namespace colonnade::thrift {

// An open namespace. It stands for a path, whatever becomes of the namespace.
struct NamespaceHandle final : server::Handle {
  static constexpr Code kBadId = Code::kBadNamespaceId;
  static constexpr std::string_view kName = "namespace";

  explicit NamespaceHandle(std::string canonical_path) : path(std::move(canonical_path)) {}

  const std::string path;
};

// Returns the path of the open namespace `ns`, or throws kBadNamespaceId.
inline std::string NamespacePath(const server::Request& request, int64_t ns) {
  return request.handles().Get<NamespaceHandle>(ns)->path;
}

// Returns the path of `name` beneath the open namespace `ns`.
inline std::string TablePath(const server::Request& request, int64_t ns, std::string_view name) {
  return JoinPath(NamespacePath(request, ns), name);
}

// Opens the table `name` beneath the open namespace `ns`.
inline std::shared_ptr<Table> OpenTable(const server::Request& request, int64_t ns,
                                        std::string_view name) {
  return request.database().OpenTable(TablePath(request, ns, name));
}

}  // namespace colonnade::thrift
