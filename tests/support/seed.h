#pragma once

#include <cstdint>

namespace colonnade::test {

// The seed of the property tests: fixed, unless COLONNADE_TEST_SEED gives another.
uint64_t TestSeed();

}  // namespace colonnade::test
