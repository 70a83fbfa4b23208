#include "support/seed.h"

#include <atomic>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>

namespace colonnade::test {

uint64_t TestSeed() {
  const char* const given = std::getenv("COLONNADE_TEST_SEED");
  return given != nullptr ? std::stoull(given) : 1;
}

std::function<bool()> RandomChoices() {
  return [next = std::make_shared<std::atomic<uint64_t>>(TestSeed())] {
    return std::mt19937_64((*next)++)() % 2 == 0;
  };
}

}  // namespace colonnade::test
