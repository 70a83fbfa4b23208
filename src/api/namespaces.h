#pragma once

#include <string_view>

#include "colonnade/database.h"
#include "model/ignoring.h"
#include "model/path.h"

namespace colonnade {

// Creates a namespace and those above it, except for any that exist.
inline void CreateNamespaces(Database& database, std::string_view path) {
  if (database.NamespaceExists(path)) return;
  CreateNamespaces(database, ParentPath(path));
  Ignoring(Code::kNamespaceExists, [&] { database.CreateNamespace(path); });
}

}  // namespace colonnade
