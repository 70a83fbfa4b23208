#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

// What store_writer.cc writes, and interchange_test.cc expects.
namespace colonnade::test {

// The families of the table "t", which are each in an access group with other options.
inline constexpr std::array kFamilies = {"lz4", "none", "snappy", "zlib", "zstd"};

// Each round writes this many rows, and deletes the first of the round before.
inline constexpr int kRowsPerRound = 3000;

// Returns the key of the row with this number.
inline std::string RowOf(int number) { return fmt::format("row{:06}", number); }

// Returns the value that the row has in every family. It is one that compresses.
inline std::string ValueOf(int number) { return fmt::format("{:v>60}", number * 7919); }

}  // namespace colonnade::test
