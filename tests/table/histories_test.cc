#include <algorithm>
#include <random>
#include <set>

#include "colonnade/row_cursor.h"
#include "support/database_test.h"
#include "support/seed.h"
#include "table/model_table.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

// Few keys, so that writes meet, and awkward ones, so that encodings are tried.
const std::vector kRows = {"\0"s, "a"s, "a\0"s, "a\1"s, "ab"s, "b"s, "\xff"s, "\xff\xff"s};
const std::vector kQualifiers = {""s, "\0"s, "q"s, "q\xff"s, "qr"s};
const std::vector kValues = {""s, "x"s, "xy"s, "y\0"s, "z"s};

Schema SchemaWith(const GroupOptions& storage, bool has_groups) {
  const std::string second = has_groups ? "second" : "";
  Schema schema{
      .families = {{"all"},
                   {"one", {.max_versions = 1}, second},
                   {"two", {.max_versions = 2, .ttl_seconds = 40}},
                   {"first", {.max_versions = 1, .ttl_seconds = 40, .oldest_first = true}},
                   {"old", {.max_versions = 2, .ttl_seconds = 60, .oldest_first = true}, second},
                   {"tag", {.max_versions = 2}, second, true, true},
                   {"key", {.max_versions = 1, .ttl_seconds = 60}, "", true},
                   {"sum", {.ttl_seconds = 60, .counter = true}},
                   {.name = "aged",
                    .group = second,
                    .value_index = true,
                    .gc_rules = {{1, 8'000'000}, {2, 3'000'000}}},
                   {.name = "fold",
                    .gc_rules = {{0, 50'500'000}, {2, 5'000'000}},
                    .aggregate = Aggregate::kSum}},
      .group_defaults = storage};
  if (has_groups) schema.groups = {{second}};
  return schema;
}

// A cell a line, so that a failure shows the difference.
std::string Lines(const std::vector<Cell>& cells) {
  std::string text = Show(cells, Detail::kRevisions);
  std::ranges::replace(text, ' ', '\n');
  return text;
}

class Histories : public DatabaseTest {
 protected:
  void Run(const Schema& schema, size_t bulk_commit_bytes, std::function<bool()> packing = {}) {
    Reopen({.bulk_commit_bytes = bulk_commit_bytes,
            .sweep_interval = 20ms,
            .packing = std::move(packing)});
    CreateTable(schema);
    schema_ = table().GetSchema();
    model_.SetSchema(schema_, clock().now());
    for (int step = 0; step < 150 && !HasFailure(); ++step) {
      SCOPED_TRACE(step);
      clock().Advance(1s);
      Write();
      if (OneIn(6)) Disturb();
      for (int scan = 0; scan < 4; ++scan) Compare(RandomScan());
      CompareCursor();
    }
    EXPECT_GT(cells_compared_, 2000);
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(size_t odds) { return Below(odds) == 0; }
  int Sometimes(size_t odds, size_t most) { return OneIn(odds) ? 1 + Below(most) : 0; }
  template <class Value>
  const Value& Any(const std::vector<Value>& values) {
    return values[Below(values.size())];
  }
  const std::string& AnyFamily() { return Any(schema_.families).name; }
  Timestamp AnyTime() { return clock().now() + (3 - Below(OneIn(4) ? 70 : 12)) * 1'000'000'000LL; }

  Cell RandomMutation() {
    Cell cell{Any(kRows), AnyFamily(), Any(kQualifiers), Any(kValues),
              OneIn(2) ? AnyTime() : Any<Timestamp>({kAutoTimestamp, kCommitTimestamp})};
    if (cell.family == "sum") cell.value = (OneIn(4) ? "=" : "") + std::to_string(Below(9) - 3);
    if (cell.family == "fold") {
      cell = AggregateInto(cell.row, cell.family, cell.qualifier, AnyTime(), Below(9) - 3);
      if (OneIn(4)) cell.kind = CellKind::kInsert;
    }
    switch (Below(40)) {
      case 0:
        return Cell::CopyOf(DeleteRow(cell.row, cell.timestamp));
      case 1:
        return Cell::CopyOf(DeleteFamily(cell.row, cell.family, cell.timestamp));
      case 2:
      case 3:
        return Cell::CopyOf(DeleteColumn(cell.row, cell.family, cell.qualifier, cell.timestamp));
      case 4:
      case 5:
      case 6:
        if (const auto stored = model_.Scan({}, clock().now()); !stored.empty()) cell = Any(stored);
        if (cell.timestamp <= kAutoTimestamp) cell.timestamp = AnyTime();
        return Cell::CopyOf(DeleteVersion(cell.row, cell.family, cell.qualifier, cell.timestamp));
      case 7:
      case 8:
      case 9:
        if (const auto stored = model_.Scan({}, clock().now()); !stored.empty()) cell = Any(stored);
        if (cell.timestamp <= kAutoTimestamp) cell.timestamp = AnyTime();
        return EraseVersions(cell.row, cell.family, cell.qualifier,
                             OneIn(2) ? cell.timestamp : AnyTime(),
                             OneIn(4) ? INT64_MAX : cell.timestamp);
      default:
        return cell;
    }
  }

  void Write() {
    std::vector<Cell> cells(1 + Below(30));
    std::vector<CellView> views;
    for (Cell& cell : cells) views.push_back((cell = RandomMutation()).view());
    if (OneIn(2)) {
      table().Write(views);
    } else {
      const std::unique_ptr<Writer> writer = table().NewWriter();
      for (const CellView& cell : views) writer->Write({cell});
      writer->Flush();
    }
    model_.Write(cells, clock().now());
  }

  void Disturb() {
    switch (Below(6)) {
      case 0:
        return table().Compact(Compaction::kFlush);
      case 1:
        return table().Compact(Compaction::kReclaim);
      case 2:
        model_.ForgetMarkers();
        return table().Compact(Compaction::kMajor);
      case 3:
        return Reopen();
      default:
        Alter([this](Schema& schema) {
          Family& family =
              *schema.FindFamily(Any<std::string>({"all", "one", "two", "old", "tag"}));
          family.options.max_versions = Below(4);
          family.options.ttl_seconds = Below(3) * 30;
          family.value_index = OneIn(2);
          schema.FindFamily("aged")->gc_rules.back() = {Below(4), (1 + Below(20)) * 1'500'000};
        });
        schema_ = table().GetSchema();
        model_.SetSchema(schema_, clock().now());
    }
  }

  Pattern RandomPattern(const std::vector<std::string>& texts) {
    return Any<Pattern>({{},
                         Pattern::Exact(Any(texts)),
                         Pattern::Prefix(Any(texts)),
                         Pattern::Regex(Any<std::string>({"^q.", "^xy?$", "^qr|z"}))});
  }

  CellBound RandomBound(const std::string& row) {
    return {row, OneIn(4) ? "" : AnyFamily(),
            OneIn(3) ? std::nullopt : std::optional(Any(kQualifiers)), OneIn(2)};
  }

  ScanSpec RandomScan() {
    ScanSpec spec{.versions = Sometimes(3, 2), .keys_only = OneIn(8)};
    const bool of_cells = OneIn(3);
    for (int count = Sometimes(2, 3); count > 0; --count) {
      const int first = Below(kRows.size() - 1);
      const std::string start = OneIn(5) ? "" : kRows[first];
      const std::string end = OneIn(5) ? "" : kRows[first + 1 + Below(kRows.size() - 1 - first)];
      if (of_cells) {
        spec.cell_intervals.push_back({RandomBound(start), RandomBound(end)});
      } else {
        spec.row_intervals.push_back(OneIn(3) ? RowInterval::Single(start)
                                              : RowInterval{start, end, OneIn(2), OneIn(2)});
      }
    }
    for (int count = Sometimes(3, 3); count > 0; --count) {
      const std::string family = Any<std::string>({"all", "tag", "tag", "key"});
      spec.predicates.push_back({family, RandomPattern(kQualifiers), RandomPattern(kValues)});
    }
    spec.and_predicates = OneIn(2);
    spec.predicates_select_rows = OneIn(2);
    const bool may_name_columns = spec.predicates.empty() || spec.predicates_select_rows;
    for (int count = may_name_columns ? Sometimes(2, 4) : 0; count > 0; --count) {
      spec.columns.push_back({AnyFamily(), RandomPattern(kQualifiers)});
    }
    if (OneIn(4)) spec.start_time = AnyTime();
    if (OneIn(4)) spec.end_time = AnyTime();
    spec.row_limit = Sometimes(5, 3);
    spec.cell_limit = Sometimes(5, 20);
    spec.return_deletes = !of_cells && spec.predicates.empty() && OneIn(4);
    if (spec.return_deletes) return spec;
    spec.reverse = OneIn(3);
    spec.reverse_rows = !spec.reverse && OneIn(2) && !(of_cells && spec.predicates_select_rows);
    spec.row_regexp = OneIn(8) ? "^a" : "";
    spec.value_regexp = OneIn(8) ? "x" : "";
    (OneIn(2) ? spec.row_offset : spec.cell_offset) = Sometimes(4, 4);
    spec.cell_limit_per_family = Sometimes(5, 3);
    return spec;
  }

  void Compare(ScanSpec spec) {
    const std::vector<Cell> expected = model_.Scan(spec, clock().now());
    cells_compared_ += expected.size();
    EXPECT_EQ(Lines(Collect(table().Scan(spec))), Lines(expected));
    spec.row_offset = spec.cell_offset = spec.row_limit = spec.cell_limit =
        spec.cell_limit_per_family = 0;
    std::set<std::string> rows;
    for (const Cell& cell : model_.Scan(spec, clock().now())) rows.insert(cell.row);
    EXPECT_EQ(table().CountRows(spec), std::ssize(rows));
  }

  void CompareCursor() {
    RowSlice slice{.row = Any(kRows), .versions = Below(3), .reverse = OneIn(2)};
    if (OneIn(2)) slice.columns = {{AnyFamily(), RandomPattern(kQualifiers)}, {AnyFamily()}};
    std::vector<Cell> read;
    for (const CellView& cell : RowCursor(db().OpenTable("t"), slice,
                                          {.live = OneIn(2), .page = {.cells = 1U + Below(4)}})) {
      read.push_back(Cell::CopyOf(cell));
    }
    EXPECT_EQ(read, model_.Scan({.row_intervals = {RowInterval::Single(slice.row)},
                                 .columns = slice.columns,
                                 .versions = slice.versions,
                                 .reverse = slice.reverse},
                                clock().now()));
  }

  static uint64_t SeedOfTest() {
    return TestSeed() +
           std::hash<std::string>()(testing::UnitTest::GetInstance()->current_test_info()->name());
  }

  std::mt19937_64 random_{SeedOfTest()};
  Schema schema_;
  ModelTable model_;
  size_t cells_compared_ = 0;
};
AT_EVERY_LOCATION(Histories);

constexpr size_t kThroughTheLog = 0;
constexpr size_t kAsFiles = 1;

TEST_P(Histories, MatchTheModelThroughTheLog) { Run(SchemaWith({}, false), kThroughTheLog); }

TEST_P(Histories, MatchTheModelAsIngestedFiles) { Run(SchemaWith({}, true), kAsFiles); }

TEST_P(Histories, MatchTheModelInMemoryWithoutFilters) {
  Run(SchemaWith({.bloom_filter = "none", .in_memory = true}, true), kThroughTheLog);
}

TEST_P(Histories, MatchTheModelInSmallCompressedBlocks) {
  Run(SchemaWith({.block_size = 1024, .compressor = "zlib", .bloom_filter = "rows+cols"}, false),
      kAsFiles);
}

TEST_P(Histories, MatchTheModelAlwaysPacked) {
  Run(SchemaWith({}, false), kThroughTheLog, [] { return true; });
}

TEST_P(Histories, MatchTheModelNeverPacked) {
  Run(SchemaWith({}, false), kThroughTheLog, [] { return false; });
}

TEST_P(Histories, MatchTheModelPackedAtRandom) {
  Run(SchemaWith({}, false), kAsFiles, RandomChoices());
}

}  // namespace
}  // namespace colonnade::test
