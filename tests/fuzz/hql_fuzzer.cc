#include "fuzz/fuzzer.h"
#include "fuzz/small_database.h"
#include "hql/parse/parser.h"

// Every statement is parsed, and those that change nothing are also run.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  static test::SmallDatabase small;
  const std::string_view text = test::TextOf(data, size);
  test::ErrorOf([&] {
    if (!std::holds_alternative<hql::Select>(hql::Parse(text, {}))) return;
    hql::Result result = small.session.Execute(text);
    while (result.cells && result.cells->Next() != nullptr) continue;
    while (result.rows && result.rows->batches.Next() != nullptr) continue;
  });
  return 0;
}
