#include <gtest/gtest.h>

#include "colonnade/database.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

int64_t MemoryUsedOnOpening(const TempDirectory& directory, size_t budget) {
  const auto database = Database::Open(directory.path(), {.memory_bytes = budget});
  return database->Servers().Next()->load->memory_used_bytes;
}

TEST(Pinning, KeepsAFilterInMemoryOnlyWhereTheBudgetHasRoom) {
  // Their file is well above the size that the least budget admits, however well it compresses.
  constexpr int kRows = 300'000;
  constexpr int64_t kFilterBytes = kRows * 10 / 8;
  const TempDirectory empty;
  const TempDirectory full;
  Database::Open(empty.path());
  {
    const auto table = Database::Open(full.path())->CreateTable("t", {.families = {{"f"}}});
    const std::unique_ptr<Writer> writer = table->NewWriter();
    for (int row = 0; row < kRows; ++row) {
      const std::string noise = std::to_string(std::hash<double>()(row));
      writer->Write({{noise, "f", "", std::string(noise.rbegin(), noise.rend())}});
    }
    writer->Flush();
    table->Compact();
  }
  const auto held = [&](size_t budget) {
    return MemoryUsedOnOpening(full, budget) - MemoryUsedOnOpening(empty, budget);
  };
  EXPECT_GT(held(size_t{256} << 20), kFilterBytes);
  EXPECT_LT(held(kMinMemoryBytes), kFilterBytes / 2);
}

}  // namespace
}  // namespace colonnade::test
