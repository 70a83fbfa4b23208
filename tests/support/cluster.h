#pragma once

#include <string>
#include <vector>

// The MongoDB cluster whose routers' URIs are the lines of COLONNADE_TEST_CLUSTER.
namespace colonnade::test {

bool HasCluster();

// Returns the URI of one new database through each router. It stays behind, to go with the cluster.
std::vector<std::string> NewClusterDatabase();

}  // namespace colonnade::test
