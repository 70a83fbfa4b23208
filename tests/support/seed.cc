#include "support/seed.h"

#include <cstdlib>
#include <string>

namespace colonnade::test {

uint64_t TestSeed() {
  const char* const given = std::getenv("COLONNADE_TEST_SEED");
  return given != nullptr ? std::stoull(given) : 1;
}

}  // namespace colonnade::test
