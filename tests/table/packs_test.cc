#include <fmt/core.h>

#include <map>
#include <random>

#include "colonnade/hql.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "support/database_test.h"
#include "support/printed.h"
#include "support/seed.h"
#include "support/temp_directory.h"
#include "table/packs/pack.h"
#include "table/packs/unpacking.h"

namespace colonnade::test {
namespace {

constexpr Space kPacked{kFirstFreeSpaceId, {}, /*has_packs=*/true};

// A space with packs, and the cells that it should seem to have.
class PackedSpace : public testing::Test {
 protected:
  PackedSpace() { engine_->CreateSpace(kPacked); }

  size_t Below(size_t bound) { return random_() % bound; }
  std::string AnyRow() { return EncodePart(std::string(1 + Below(2), "\0\1ab\xff"[Below(5)])); }
  std::string AnyKey(const std::string& row) {
    return ColumnKey(row, 1 + Below(6), Below(4) == 0 ? "q" : "");
  }
  std::string AnyBoundary() {
    const std::string key = Below(6) == 0 ? PackKey(AnyRow()) + '\0' : AnyKey(AnyRow()) + '\0';
    return key.substr(0, key.size() - std::min(Below(5), key.size()));
  }

  void Change() {
    const std::string row = AnyRow();
    engine_->Transact({}, Durability::kDeferred, [&](EngineTransaction& stored) {
      UnpackingTransaction txn(stored);
      if (!txn.NewCursor(kPacked, KeyRange::Prefix(row))->valid()) return PutPack(txn, row);
      if (Below(3) == 0) {
        const KeyRange range =
            Below(2) == 0 ? KeyRange::Prefix(row) : KeyRange{AnyKey(row), FamilyKey(row, 7)};
        txn.EraseRange(kPacked, range);
        std::erase_if(cells_, [&](const auto& cell) { return range.Contains(cell.first); });
      }
      for (size_t count = Below(3); count > 0; --count) {
        const std::string key = AnyKey(row);
        if (Below(2) == 0) {
          txn.Put(kPacked, key, cells_[key] = std::to_string(random_()));
        } else {
          txn.Erase(kPacked, key);
          cells_.erase(key);
        }
      }
      txn.Finish();
    });
  }

  void PutPack(EngineTransaction& txn, const std::string& row) {
    PackBuilder pack;
    for (uint8_t family = 1; family <= 6; family += 1 + Below(2)) {
      const PackedCell cell{family, static_cast<Timestamp>(random_()),
                            std::string_view("value", Below(6))};
      ASSERT_TRUE(pack.Add(cell));
      AssignAsStored(cell, cells_[ColumnKey(row, family, {})]);
    }
    pack.Store(txn, kPacked, row);
  }

  void CompareWalk(const SpaceReader& reader, bool reverse) {
    const KeyRange range{AnyBoundary(), Below(3) == 0 ? "" : AnyBoundary()};
    const auto cursor = reader.NewCursor(kPacked, range, {.reverse = reverse});
    std::optional<std::string> boundary;
    for (int move = 0; move < 30; ++move) {
      std::optional<std::pair<std::string, std::string>> expected;
      for (const auto& cell : cells_) {
        const bool is_beyond = !boundary || (cell.first < *boundary) == reverse;
        if (range.Contains(cell.first) && is_beyond && (reverse || !expected)) expected = cell;
      }
      ASSERT_EQ(cursor->valid(), expected.has_value());
      if (expected) {
        ASSERT_EQ(std::pair(std::string(cursor->key()), std::string(cursor->value())), *expected);
      }
      if (expected && Below(4) != 0) {
        boundary = reverse ? expected->first : KeyAfter(expected->first);
        cursor->Next();
      } else {
        cursor->Seek(*(boundary = AnyBoundary()));
      }
    }
  }

  std::mt19937_64 random_{TestSeed()};
  const TempDirectory directory_;
  const std::unique_ptr<Engine> engine_ = OpenRocksDbEngine(
      directory_.path(), {.memory_bytes = kMinMemoryBytes, .clock = [] { return 1; }});
  std::map<std::string, std::string> cells_;
};

TEST_F(PackedSpace, SeemsToHaveAKeyForEachCell) {
  for (int round = 0; round < 600 && !HasFailure(); ++round) {
    Change();
    const UnpackingReader reader(engine_->TakeSnapshot());
    CompareWalk(reader, /*reverse=*/false);
    CompareWalk(reader, /*reverse=*/true);
    const std::string key = AnyKey(AnyRow());
    EXPECT_EQ(reader.Get(kPacked, key),
              cells_.contains(key) ? std::optional(cells_[key]) : std::nullopt);
  }
}

class PackedRows : public DatabaseTest {
 protected:
  std::string Run(const std::string& statement) { return Printed(shared_db(), statement); }
};

AT_EVERY_LOCATION(PackedRows);

// A table of families has no packs.
TEST_P(PackedRows, GiveTheAnswersOfCells) {
  Run("CREATE TABLE t (k TEXT PRIMARY KEY, a TEXT, b TEXT, c TEXT, d TEXT, e TEXT, ACCESS GROUP g "
      "(e))");
  Run("CREATE TABLE u (a, b, c, d, e, ACCESS GROUP g (e)) MAX_VERSIONS 1");
  std::mt19937_64 random(TestSeed());
  const std::shared_ptr<Table> twin = db().OpenTable("u");
  const std::vector<ColumnSelector> columns = {{"a"}, {"c"}, {"d"}, {"e"}};
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    const std::string row = std::to_string(random() % 12);
    const std::string long_value(random() % 3 == 0 ? kMaxPackedValueBytes + random() % 2 : 1,
                                 "xyz"[round % 3]);
    std::vector<CellView> cells;
    if (random() % 5 == 0) cells.push_back(DeleteRow(row));
    for (const std::string_view family : {"a", "b", "c", "d", "e"}) {
      if (!cells.empty() && cells[0].kind == CellKind::kDeleteRow) break;
      const uint64_t choice = random() % 20;
      if (choice < 12) cells.push_back({row, family, choice == 0 ? "q" : "", long_value});
      if (choice > 16) cells.push_back(DeleteColumn(row, family, ""));
    }
    table().Write(cells);
    twin->Write(cells);
    if (round % 25 == 24) Run("COMPACT TABLE t");
    if (round == 60) Run("CREATE INDEX i ON t (c)");

    const ScanSpec scan{.columns = columns, .reverse = round % 2 == 0};
    EXPECT_EQ(Read(scan), Show(Collect(twin->Scan(scan))));
    EXPECT_EQ(table().Get(row, "b"), twin->Get(row, "b"));
    const std::string where = round % 2 == 0 ? "c = 'x'" : "a IS NOT NULL";
    EXPECT_EQ(Run("SELECT k, a, d FROM t WHERE " + where),
              Run("SELECT ROW, a, d FROM u WHERE " + where));
  }
  EXPECT_EQ(Run("VERIFY INDICES t"), "ok\n");
}

TEST_P(PackedRows, ComeInOrderFromALongScan) {
  constexpr int kRows = 40'000;
  Reopen({.memory_bytes = 256 << 20});
  Run("CREATE TABLE t (k INTEGER PRIMARY KEY, a INTEGER, b TEXT)");
  const std::unique_ptr<Writer> writer = table().NewWriter();
  for (int number = 0; number < kRows; ++number) {
    const std::string text = std::to_string(number);
    const CellView cells[] = {{text, "a", "", text}, {text, "b", "", text}};
    writer->Write(cells);
  }
  writer->Flush();
  Run("COMPACT TYPE = MINOR TABLE t");
  Run("UPDATE t SET a = -a WHERE k % 100 = 0");
  Run("DELETE FROM t WHERE k % 100 = 1");
  std::string expected;
  for (int number = 0; number < kRows; ++number) {
    if (number % 100 != 1)
      expected += fmt::format("{0}\t{1}\t{0}\n", number, number % 100 == 0 ? -number : number);
  }
  EXPECT_TRUE(Run("SELECT * FROM t ORDER BY k") == expected);
  EXPECT_EQ(Run("SELECT COUNT(*) FROM t"), "39600\n");
}

}  // namespace
}  // namespace colonnade::test
