#include <fmt/core.h>

#include <thread>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

std::string RowsOf(const std::vector<IndexEntry>& entries) {
  std::string rows;
  for (const IndexEntry& entry : entries) rows.append(rows.empty() ? "" : " ").append(entry.row);
  return rows;
}

class Integrator : public DatabaseTest {
 protected:
  // Row n has in "a" and "b" what the functions give.
  template <class A, class B>
  void Fill(int rows, A a, B b) {
    CreateTable({.families = {{"a"}, {"b"}, {"c"}}, .family_defaults = {.max_versions = 1}});
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int n = 0; n < rows; ++n) {
      const std::string row = fmt::format("{:0{}}", n, std::to_string(rows - 1).size());
      writer->Write({{row, "a", "", std::to_string(a(n))}, {row, "b", "", std::to_string(b(n))}});
    }
    writer->Flush();
    for (const char* name : {"a", "b"}) table().CreateIndex({name, {{{name}}}});
    snapshot_ = db().TakeSnapshot();
  }

  IndexReaderPtr Open(const char* name, const char* value) {
    return table().OpenIndex(name, Where(name) == value, {snapshot_});
  }

  ReadCounters WorkOf(const RowQuery& query, size_t rows) {
    Selection<CellView> cells = table().Select(query);
    const auto summary = cells.summary();
    EXPECT_EQ(Collect(std::move(cells)).size(), 2 * rows);
    return summary->counters;
  }

  std::shared_ptr<const Snapshot> snapshot_;
};

AT_EVERY_LOCATION(Integrator);

TEST_P(Integrator, ResultsAreReadersSoTheyNest) {
  Fill(10, [](int n) { return n % 2; }, [](int n) { return n % 3; });
  const IndexReaderPtr nested =
      Merge({Intersect({Open("a", "0"), Open("b", "0")}), Open("b", "1")});
  const std::vector<IndexEntry> all = nested->Read();
  EXPECT_EQ(RowsOf(all), "0 1 4 6 7");
  EXPECT_EQ(RowsOf(nested->Read(Direction::kBackward)), "7 6 4 1 0");
  EXPECT_EQ(nested->Count(), 5);
  EXPECT_EQ(RowsOf(Open("a", "1")->Probe({all[4].key, all[0].key, all[1].key})), "1 7");
  EXPECT_EQ(
      Intersect({})->Count() + Merge({})->Count() + Intersect({nested, Open("a", "none")})->Count(),
      0);

  const std::unique_ptr<IndexCursor> cursor = Open("a", "1")->NewCursor(Direction::kBackward);
  for (const size_t at : {1, 4, 1}) {
    cursor->Seek(all[at].key);
    EXPECT_EQ(cursor->key(), all[at].key);
  }
  cursor->Seek(all[0].key);
  EXPECT_FALSE(cursor->valid());
}

TEST_P(Integrator, InputsNeedOneOrderAndOneSnapshot) {
  Fill(2, [](int n) { return n; }, [](int n) { return n; });
  EXPECT_ERROR(Code::kInvalidArgument, "cannot be combined",
               Merge({Open("a", "0"), table().OpenIndex("b", {}, {snapshot_})}));
  EXPECT_ERROR(Code::kBadSnapshot, "on one snapshot",
               Intersect({Open("a", "0"), table().OpenIndex("b", Where("b") == "0")}));
  EXPECT_ERROR(Code::kInvalidArgument, "cannot serve", table().OpenIndex("a", Where("b") == "0"));
  EXPECT_ERROR(Code::kIndexNotFound, table().OpenIndex("c"));
}

TEST_P(Integrator, PagesAddUpThoughTheMarkedRowIsDeleted) {
  Fill(60, [](int n) { return n % 2; }, [](int n) { return n % 3; });
  const auto open = [this] {
    snapshot_ = db().TakeSnapshot();
    return Merge({Open("a", "0"), Open("b", "0")});
  };
  const std::vector<IndexEntry> all = open()->Read();
  ASSERT_EQ(all.size(), 40);
  for (const size_t size : {1, 2, 40, 41}) {
    for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
      const bool forward = direction == Direction::kForward;
      std::vector<IndexEntry> joined;
      std::optional<std::string> mark;
      for (bool more = true; more;) {
        const IndexPage page = open()->ReadPage(size, direction, mark);
        joined.insert(forward ? joined.end() : joined.begin(), page.entries.begin(),
                      page.entries.end());
        const IndexEntry& marked = forward ? page.entries.back() : page.entries.front();
        table().Write({DeleteRow(marked.row)});
        mark = marked.key;
        more = page.more;
      }
      EXPECT_EQ(joined, all) << size;
      for (const IndexEntry& entry : all) table().Write({{entry.row, "a", "", "0"}});
    }
  }
}

TEST_P(Integrator, TheWorkFollowsTheAnswer) {
  Fill(100'000, [](int n) { return n % 10'000 == 5000 ? 1 : 0; }, [](int) { return 0; });
  const ReadCounters narrow = WorkOf({.where = Where("b") == "0" && Where("a") == "1"}, 10);
  EXPECT_LT(narrow.seeks, 50);
  EXPECT_LT(narrow.entries, 100);
  EXPECT_EQ(narrow.rows_fetched, 10);
  EXPECT_LT(WorkOf({.where = Where("a") == "0" || Where("b") == "0", .limit = 10}, 10).entries,
            100);

  const IndexReaderPtr both = Intersect({Open("b", "0"), Open("a", "1")});
  EXPECT_EQ(both->Count(), 10);
  EXPECT_LT(both->counters().seeks, 50);
  EXPECT_LT(both->counters().entries, 200);
}

TEST_P(Integrator, InputsThatNeverAgreeTakeLinearWorkAndCanBeKilled) {
  Fill(50'000, [](int n) { return n % 2; }, [](int n) { return n % 2; });
  const RowQuery never{.where = Where("a") == "0" && Where("b") == "1"};
  const ReadCounters work = WorkOf(never, 0);
  EXPECT_LT(work.seeks + work.entries + work.rows_fetched, 110'000);

  std::stop_source stop;
  const auto open = [&](const char* name, const char* value) {
    return table().OpenIndex(name, Where(name) == value, {snapshot_, stop.get_token()});
  };
  const IndexReaderPtr none = Intersect({open("a", "0"), open("b", "1")});
  const std::jthread killer([&] {
    Eventually([&] { return none->counters().entries > 0; });
    stop.request_stop();
  });
  EXPECT_ERROR(Code::kCancelled, while (none->Count() == 0) continue);
  EXPECT_ERROR(Code::kCancelled, Collect(table().Select(never, {.stop = stop.get_token()})));
}

TEST_P(Integrator, ARowThatMovesBetweenTwoValuesComesOnceDespiteFlushes) {
  Fill(1000, [](int n) { return n % 2; }, [](int n) { return 1 - n % 2; });
  const std::jthread mover([this](const std::stop_token& stop) {
    for (int n = 0; !stop.stop_requested(); ++n) {
      const std::string row = fmt::format("{:03}", n * 7 % 999);
      table().Write(
          {{row, "a", "", n % 2 == 0 ? "1" : "0"}, {row, "b", "", n % 2 == 0 ? "0" : "1"}});
    }
  });
  const std::jthread flusher([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) table().Compact(Compaction::kFlush);
  });
  for (int round = 0; round < 30; ++round) {
    EXPECT_GE(WorkOf({.where = Where("a") == "1" || Where("b") == "1"}, 1000).entries, 1000);
  }
}

}  // namespace
}  // namespace colonnade::test
