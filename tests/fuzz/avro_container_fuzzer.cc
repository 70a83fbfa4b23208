#include <sstream>

#include "colonnade/avro/codec.h"
#include "colonnade/avro/container.h"
#include "fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  // A block of values that take no bytes may hold a million, which show no more than a few.
  constexpr int kMostValues = 100;
  std::istringstream file{std::string(test::TextOf(data, size))};
  test::ErrorOf([&] {
    avro::ContainerReader reader(file);
    std::optional<avro::Value> value;
    for (int count = 0; count < kMostValues && (value = reader.Next()); ++count) {
      test::Expect(!avro::EncodeJson(reader.schema().root(), *value).empty());
    }
  });
  return 0;
}
