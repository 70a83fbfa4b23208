#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "colonnade/internal/memory_account.h"
#include "colonnade/internal/suspendable.h"
#include "support/eventually.h"
#include "support/seed.h"
#include "support/test_database.h"

namespace colonnade::test {
namespace {

class SuspendedScan : public testing::Test {
 protected:
  // Rows of several versions and two groups, one of them wider than a batch, and delete markers.
  void SetUp() override {
    const Timestamp now = database_.clock().now();
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    const std::string padding(600, 'v');
    for (int number = 0; number < 700; ++number) {
      const std::string row = fmt::format("{:03}", number);
      for (int column = 0; column < (number == 300 ? 300 : 2); ++column) {
        for (int version = 1; version <= 3; ++version) {
          writer->Write({{row, "f", std::to_string(column), padding, now - version}});
        }
      }
      writer->Write({{row, "g", "", number % 3 == 0 ? "third" : "other"}});
      if (number % 5 == 0) writer->Write({{row, "", "", "", now - 9, CellKind::kDeleteRow}});
    }
    writer->Flush();
  }

  // Returns the keys of a scan that is suspended after one cell in `odds`, or never for 0.
  std::vector<std::string> Read(const ScanSpec& spec, unsigned odds) {
    std::vector<std::string> keys;
    Stream<CellView> cells = table_->Scan(spec);
    while (const CellView* const cell = cells.Next()) {
      keys.push_back(fmt::format("{}/{}:{}@{} {}", cell->row, cell->family, cell->qualifier,
                                 cell->timestamp, static_cast<int>(cell->kind)));
      if (odds == 0 || random_() % odds != 0) continue;
      const bool gave_all_back = Eventually([&] {
        stages::TrySuspend(cells.source());
        return account_->bytes() == 0;
      });
      if (!gave_all_back) return {};
    }
    return keys;
  }

  TestDatabase database_;
  const std::shared_ptr<Table> table_ = database_->CreateTable(
      "t", {.families = {{"f"}, {.name = "g", .group = "other", .value_index = true}},
            .groups = {{"other"}}});
  std::mt19937_64 random_{TestSeed()};
  const std::shared_ptr<MemoryAccount> account_ = std::make_shared<MemoryAccount>();
  const MemoryAccount::Scope scope_{account_};
};

TEST_F(SuspendedScan, GivesAllItsBuffersBackAndThenTheSameCells) {
  const std::vector<RowInterval> overlapping = {{"400", "600"}, {"100", "500"}, {"290", "310"}};
  const std::vector<ScanSpec> specs = {
      {},
      {.reverse = true},
      {.versions = 2},
      {.return_deletes = true},
      {.cell_limit_per_family = 500},
      {.cell_limit_per_family = 4, .reverse = true},
      {.row_intervals = overlapping},
      {.row_intervals = overlapping, .reverse = true},
      {.row_intervals = overlapping, .row_offset = 5, .row_limit = 150},
      {.cell_offset = 100, .cell_limit = 3000},
      {.cell_intervals = {{{"300", "f", "1"}, {"400"}}, {{"300", "f", "2"}, {"500"}}},
       .return_deletes = true},
      {.predicates = {{"g", {}, Pattern::Exact("third")}}, .predicates_select_rows = true},
  };
  for (size_t index = 0; index < specs.size(); ++index) {
    const std::vector<std::string> expected = Read(specs[index], 0);
    ASSERT_GT(expected.size(), 1000) << "scan " << index;
    for (const unsigned odds : {150, 2000}) {
      EXPECT_TRUE(Read(specs[index], odds) == expected) << "scan " << index << ", odds " << odds;
    }
  }
}

}  // namespace
}  // namespace colonnade::test
