#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <string>

// Made-up keys and values, which follow from their numbers.
namespace colonnade::bench {

// One to one, and without any order.
inline uint64_t Scrambled(uint64_t number) {
  for (int round = 0; round < 2; ++round) number = (number ^ number >> 29) * 0xd6e8feb86659fd93;
  return number ^ number >> 32;
}

// Keys sort as their numbers do.
inline std::string KeyOf(uint64_t number) { return fmt::format("{:016x}", number); }

// Its second half repeats its first, so it compresses about two to one.
inline void MakeValue(uint64_t number, size_t size, std::string& value) {
  const size_t half = (size + 1) / 2;
  value.resize(2 * half + sizeof number);
  for (size_t at = 0; at < half; at += sizeof number) {
    number = Scrambled(number + 1);
    const uint64_t letters = (number & 0x3f3f3f3f3f3f3f3f) + 0x3030303030303030;
    std::memcpy(&value[at], &letters, sizeof letters);
  }
  std::memcpy(&value[half], value.data(), half);
  value.resize(size);
}

}  // namespace colonnade::bench
