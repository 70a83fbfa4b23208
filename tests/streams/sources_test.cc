#include <fmt/core.h>

#include "colonnade/hql.h"
#include "io/line_reader.h"
#include "streams/contract.h"
#include "support/database_test.h"

namespace colonnade::test {
namespace {

class SourceContract : public DatabaseTest {
 protected:
  // Three of its cells fill several batches, and several pages from a server.
  void SetUp() override {
    CreateTable({.families = {{"f"}}});
    const std::string value(300'000, 'v');
    for (const char* row : {"a", "b", "c", "d", "e"}) table().Write({{row, "f", "", value}});
  }

  void Check(const std::vector<std::string>& rows, const std::function<Stream<CellView>()>& start) {
    const auto show = [](const CellView& cell) { return std::string(cell.row); };
    CheckContract({[&](Rig&) { return AsSubject(start().Release(), show); }, rows});
    EXPECT_TRUE(Eventually([&] { return OpenSnapshots() == 0 && db().Queries().empty(); }));
  }
};
AT_EVERY_LOCATION(SourceContract);

TEST_P(SourceContract, Scan) {
  Check({"a", "b", "c", "d", "e"}, [&] { return table().Scan(); });
}

TEST_P(SourceContract, ScanThatRewinds) {
  Check({"e", "d", "c", "b", "a"},
        [&] { return table().Scan({.reverse = true}, {.will_rewind = true}); });
}

TEST_P(SourceContract, ScanOfIntervalsWithLimits) {
  const ScanSpec spec{.row_intervals = {{"b", ""}, {"", "c"}}, .row_offset = 1, .row_limit = 2};
  Check({"c", "d", "b", "c"}, [&] { return table().Scan(spec, {.will_rewind = true}); });
}

TEST_P(SourceContract, Select) {
  Check({"d", "e"}, [&] {
    return *hql::Session(shared_db()).Execute("SELECT * FROM t WHERE ROW > 'c'").cells;
  });
}

TEST(Contract, LinesOfAFile) {
  const auto make = [](Rig&) {
    auto read = [text = std::string_view("one\n\nthree\nfour")](std::span<char> buffer,
                                                                auto) mutable {
      const size_t count = text.copy(buffer.data(), 3);
      text.remove_prefix(count);
      return count;
    };
    return AsSubject(io::ReadLines(read, {}), [](const io::Line& line) {
      return fmt::format("{} {}", line.number, line.text);
    });
  };
  CheckContract({make, {"1 one", "3 three", "4 four"}});
}

}  // namespace
}  // namespace colonnade::test
