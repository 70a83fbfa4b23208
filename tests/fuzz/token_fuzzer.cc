#include <absl/strings/escaping.h>
#include <zlib.h>

#include "colonnade/row_cursor.h"
#include "fuzz/fuzzer.h"
#include "fuzz/small_database.h"
#include "model/ordered_bytes.h"

namespace colonnade::test {
namespace {

// Returns a token with another position and the right checksum, which a fuzzer would never find.
std::string Forged(const std::string& token, std::string_view position) {
  constexpr size_t kVersionAndScopeBytes = 5;
  std::string bytes;
  Expect(absl::WebSafeBase64Unescape(token, &bytes));
  std::string checksum;
  AppendUint64(checksum,
               crc32_z(0, reinterpret_cast<const Bytef*>(position.data()), position.size()));
  bytes.resize(kVersionAndScopeBytes);
  return absl::WebSafeBase64Escape(bytes.append(checksum, 4).append(position));
}

void ResumeQuery(Table& table, RowQuery query, std::string_view input) {
  Selection<CellView> first = table.Select(query);
  while (first.Next() != nullptr) continue;
  const std::string real = first.summary()->next_page.value();
  for (const std::string& token : {std::string(input), Forged(real, input)}) {
    query.after.reset();
    query.before.reset();
    (input.size() % 2 == 0 ? query.after : query.before) = token;
    ErrorOf([&] { Expect(std::ranges::distance(table.Select(query)) <= 4); });
  }
}

void ResumeCursor(const std::shared_ptr<Table>& table, std::string_view input) {
  const RowSlice slice{.row = "1", .reverse = input.size() % 2 == 0};
  const std::string real = RowCursor(table, slice).token();
  for (const std::string& token : {std::string(input), Forged(real, input)}) {
    ErrorOf([&] { Expect(std::ranges::distance(RowCursor(table, slice, {.token = token})) <= 4); });
  }
}

}  // namespace
}  // namespace colonnade::test

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  static const test::SmallDatabase small;
  const std::shared_ptr<Table> table = small.database->OpenTable("t");
  const std::string_view input = test::TextOf(data, size);
  const RowQuery queries[] = {
      {.limit = 1},
      {.order_by = {{Term::Value("a"), /*numeric=*/true}}, .limit = 1},
      {.where = Where("b") == "y", .order_by = {{Term::Value("n"), true, true}}, .limit = 1}};
  const size_t choice = size / 2 % 4;
  choice == 3 ? test::ResumeCursor(table, input)
              : test::ResumeQuery(*table, queries[choice], input);
  return 0;
}
