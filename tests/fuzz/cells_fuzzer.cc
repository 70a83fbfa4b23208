#include <algorithm>

#include "ThriftBroker/SerializedCellsReader.h"
#include "fuzz/fuzzer.h"
#include "thrift/packed_cells.h"

// Hypertable's serialized cells, and ColonnadeService's packed ones.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  const std::string_view input = test::TextOf(data, size);
  const auto expect_within = [input](std::string_view part) {
    test::Expect(part.empty() || (part.begin() >= input.begin() && part.end() <= input.end()));
  };
  try {
    for (Hypertable::SerializedCellsReader reader(data, size); reader.next();) {
      for (const std::string_view part : {reader.row_view(), reader.column_family_view(),
                                          reader.column_qualifier_view(), reader.value_view()}) {
        expect_within(part);
      }
    }
  } catch (const Hypertable::SerializedCellsError& error) {
    test::Expect(error.code() != 0);
  }
  test::ErrorOf([&] {
    const std::vector<CellView> cells = thrift::UnpackCells(input);
    const std::string packed = thrift::PackCells(cells);
    test::Expect(thrift::UnpackCells(packed) == cells);
  });
  return 0;
}
