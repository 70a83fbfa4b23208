#include "colonnade/avro/codec.h"
#include "fuzz/fuzzer.h"

// A schema and, after its first line, a value of it as JSON.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  const std::string_view input = test::TextOf(data, size);
  const std::string_view first_line = input.substr(0, input.find('\n'));
  test::ErrorOf([&] {
    const avro::Schema schema = avro::Schema::Parse(first_line);
    avro::CheckResolvable(schema.root(), schema.root());
    const avro::Value value =
        first_line == input ? avro::Value::Initial(schema.root())
                            : avro::DecodeJson(schema.root(), input.substr(first_line.size()));
    std::string encoded;
    avro::EncodeBinary(schema.root(), value, encoded);
    std::string_view bytes = encoded;
    test::Expect(avro::DecodeBinary(schema.root(), bytes) == value && bytes.empty());
  });
  return 0;
}
