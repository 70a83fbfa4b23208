#include "fuzz/fuzzer.h"
#include "fuzz/small_database.h"
#include "sql/parse/parser.h"

namespace colonnade::test {
namespace {

// A column of each type, a key of two columns, and indexes.
struct TypedDatabase : SmallDatabase {
  TypedDatabase() {
    session.Execute(
        "CREATE TABLE u (i INTEGER, s TEXT, d DOUBLE, m DECIMAL(6, 2), b BOOLEAN, y BYTES, "
        "day DATE, t TIMESTAMP, z TIMESTAMPTZ, PRIMARY KEY (i, s))");
    session.Execute("CREATE INDEX by_d ON u (d, m DESC)");
    session.Execute("CREATE UNIQUE INDEX by_day ON u (day)");
    session.Execute(
        "INSERT INTO u VALUES (-1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL), "
        "(9223372036854775807, "
        "'é', 1e308, 9999.99, TRUE, X'00ff', '9999-12-31', '0001-01-01 00:00', '2024-02-29 "
        "23:59Z')");
  }
};

}  // namespace
}  // namespace colonnade::test

// Every statement is parsed, and those that change nothing are also run.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  static test::TypedDatabase typed;
  const std::string_view text = test::TextOf(data, size);
  test::ErrorOf([&] {
    const sql::Statement statement = sql::Parse(text, {});
    const auto* const query = std::get_if<sql::Retrieval>(&statement);
    if (query == nullptr || query->file) return;
    hql::Result result = typed.session.Execute(text);
    while (result.rows && result.rows->batches.Next() != nullptr) continue;
    while (result.cells && result.cells->Next() != nullptr) continue;
  });
  return 0;
}
