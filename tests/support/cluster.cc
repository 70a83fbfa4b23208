#include "support/cluster.h"

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "model/guid.h"

namespace colonnade::test {
namespace {

const char* Routers() { return std::getenv("COLONNADE_TEST_CLUSTER"); }

}  // namespace

bool HasCluster() { return Routers() != nullptr; }

std::vector<std::string> NewClusterDatabase() {
  if (!HasCluster()) throw std::runtime_error("there is no cluster: run this through ./dev");
  const std::string database = "/test-" + NewGuid();
  std::vector<std::string> uris;
  std::istringstream routers(Routers());
  for (std::string router; routers >> router;) uris.push_back(router + database);
  return uris;
}

}  // namespace colonnade::test
