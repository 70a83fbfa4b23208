#pragma once

#include <cstdint>
#include <functional>

namespace colonnade::test {

// The seed of the property tests: fixed, unless COLONNADE_TEST_SEED gives another.
uint64_t TestSeed();

// Returns a function that tosses a coin, from that seed, and that any thread may call.
std::function<bool()> RandomChoices();

}  // namespace colonnade::test
