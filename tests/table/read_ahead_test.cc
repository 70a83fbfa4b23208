#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "engine/rocksdb/rocksdb_engine.h"
#include "support/database_test.h"
#include "support/seed.h"
#include "support/temp_directory.h"
#include "table/cells/cell_codec.h"
#include "table/read/slicer.h"

namespace colonnade::test {
namespace {

// In order. They have long common prefixes, and the bytes that are escaped or cannot be raised.
std::vector<std::string> AwkwardRows(size_t count) {
  std::mt19937_64 random(TestSeed());
  const std::array<std::string, 4> prefixes = {"", std::string(3, '\0'), std::string(200, 'p'),
                                               "\xff\xff"};
  const std::string_view bytes("\0\1\2az\xfe\xff", 7);
  std::set<std::string> rows;
  while (rows.size() < count) {
    std::string row = prefixes[random() % prefixes.size()];
    for (size_t left = 1 + random() % 8; left > 0; --left) row += bytes[random() % bytes.size()];
    rows.insert(row);
  }
  return {rows.begin(), rows.end()};
}

TEST(Slicer, CutsARangeBetweenRowsIntoSlicesOfAboutTheSize) {
  constexpr Space kSpace{kFirstFreeSpaceId, {.compression = Compression::kNone}};
  constexpr uint64_t kSliceBytes = 200'000;
  const TempDirectory directory;
  const std::unique_ptr<Engine> engine =
      OpenRocksDbEngine(directory.path(), {.memory_bytes = 1 << 28});
  engine->CreateSpace(kSpace);
  const std::vector<std::string> rows = AwkwardRows(10'000);
  const std::string value(200, 'v');
  engine->Transact({1, kSpace, {}}, Durability::kDeferred, [&](EngineTransaction& txn) {
    for (const std::string& row : rows) {
      for (const char* column : {"a", "b", "c"}) txn.Put(kSpace, EncodePart(row) + column, value);
    }
  });
  engine->Flush(kSpace);
  const std::unique_ptr<SpaceReader> reader = engine->TakeSnapshot();

  for (const KeyRange& range : {KeyRange{}, {EncodePart(rows[99]), EncodePart(rows[9000]) + "b"}}) {
    KeyRange covered{range.begin, range.begin};
    uint64_t slices = 0;
    for (Slicer slicer(*reader, kSpace, range); !slicer.done(); ++slices) {
      const Slicer::Slice slice = slicer.Take(kSliceBytes);
      ASSERT_EQ(slice.keys.begin, covered.end);
      ASSERT_FALSE(slice.keys.empty());
      EXPECT_TRUE(slicer.done() || PartSize(slice.keys.end) == 0);
      EXPECT_LT(slice.stored_bytes, kSliceBytes * 5 / 4);
      covered.end = slice.keys.end;
    }
    EXPECT_EQ(covered, range);
    EXPECT_LT(slices, reader->EstimateBytes(kSpace, range) / kSliceBytes * 3 / 2);
  }
  EXPECT_TRUE(Slicer(*reader, kSpace, {"b", "a"}).done());
}

// Its table fills many batches, and some of its rows fill several.
class LongScans : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable({.families = {{"f"}, {"g", {}, "other"}}, .groups = {{"default"}, {"other"}}});
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (row % 50 == 0) cells_.push_back({rows_[row], "", "", "", 1, CellKind::kDeleteRow});
      const bool is_wide = row % 2000 == 1999;
      for (size_t column = 0; column < (is_wide ? 1200 : 2); ++column) {
        const std::string value(is_wide ? 1800 : row % 500, static_cast<char>('a' + row % 26));
        cells_.push_back({rows_[row], "f", fmt::format("{:04}", column), value, 2});
      }
      if (row % 3 == 0) cells_.push_back({rows_[row], "g", "", "v", 2});
    }
    for (const Cell& cell : cells_) writer->Write({cell.view()});
    writer->Flush();
  }

  // Expects the cells that were written and pass the test, which is asked in their order.
  static void Expect(Stream<CellView>& found, const std::vector<Cell>& written,
                     const std::function<bool(const Cell&)>& is_wanted) {
    for (const Cell& cell : written) {
      if (!is_wanted(cell)) continue;
      const CellView* const next = found.Next();
      ASSERT_NE(next, nullptr);
      CellView expected = cell.view();
      expected.revision = next->revision;
      ASSERT_EQ(*next, expected);
    }
    EXPECT_EQ(found.Next(), nullptr);
  }

  void Expect(const ScanSpec& spec, const std::function<bool(const Cell&)>& is_wanted) {
    Stream<CellView> found = table().Scan(spec);
    Expect(found, cells_, [&](const Cell& cell) {
      return (spec.return_deletes || IsInsert(cell)) && is_wanted(cell);
    });
  }

  static bool IsInsert(const Cell& cell) { return cell.kind == CellKind::kInsert; }

  const std::vector<std::string> rows_ = AwkwardRows(10'000);
  std::vector<Cell> cells_;
};
AT_EVERY_LOCATION(LongScans);

TEST_P(LongScans, GiveEachCellOnceAndInOrder) {
  AtEveryStage([&] {
    Expect({.return_deletes = true}, [](const Cell& /*cell*/) { return true; });
    Expect({.value_regexp = "^z"}, [](const Cell& cell) { return cell.value.starts_with('z'); });
    Expect({.cell_limit_per_family = 1}, [](const Cell& cell) { return cell.qualifier < "0001"; });
    Expect({.row_offset = 10, .row_limit = 9000},
           [&](const Cell& cell) { return cell.row >= rows_[10] && cell.row < rows_[9010]; });
    for (const auto& [first, last] : {std::pair(1990, 1999), std::pair(5, 7999)}) {
      const std::string& from = rows_[first];
      const std::string& to = rows_[last];
      Expect({.cell_intervals = {{{from}, {to, "f", "0700"}}}}, [&](const Cell& cell) {
        return cell.row >= from && (cell.row < to || (cell.row == to && cell.family == "f" &&
                                                      cell.qualifier <= "0700"));
      });
    }
  });
}

TEST_P(LongScans, CanBeRewoundKilledAndAbandonedHalfway) {
  const auto halfway = [&] {
    Stream<CellView> found = table().Scan({}, {.will_rewind = true});
    for (size_t cell = 0; cell < cells_.size() / 2; ++cell) found.Next();
    return found;
  };
  {
    Stream<CellView> found = halfway();
    table().Write({DeleteRow(rows_.back())});
    found.source().MoveToStart();
    Expect(found, cells_, IsInsert);
  }
  {
    Stream<CellView> found = halfway();
    found.source().Kill(nullptr);
    EXPECT_ERROR(Code::kCancelled, found.Next());
  }
  halfway();
  EXPECT_TRUE(Eventually([&] { return OpenSnapshots() == 0; }));
}

}  // namespace
}  // namespace colonnade::test
