#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/avro/value.h"

#pragma GCC visibility push(default)

// Avro's encodings and its schema resolution. A failure is a FieldError.
namespace colonnade::avro {

// The most values that `bytes` of the binary encoding may stand for. Some take no bytes at all.
constexpr size_t MaxValuesIn(size_t bytes) { return (size_t{1} << 20) + 16 * bytes; }

// REQUIRES: the value was made for `type`. `depth` is that of the value within another.
void EncodeBinary(const Node& type, const Value& value, std::string& out, int depth = 0);
// Removes one value from the front of `bytes`. Throws kBadFormat or kLimitExceeded.
Value DecodeBinary(const Node& type, std::string_view& bytes);

// How JSON shows a union's value.
enum class Unions : uint8_t {
  kPlain,    // As it is, unless its branch could not be told from that.
  kWrapped,  // As Avro specifies: {"string": "x"}.
};

// Bytes are the characters U+0000 to U+00FF, and the numbers that JSON lacks are the strings "NaN",
// "Infinity" and "-Infinity". The bytes of a decimal get a leading zero if they happen to spell a
// number. Throws kBadValue for a string that is not UTF-8.
std::string EncodeJson(const Node& type, const Value& value, Unions unions = Unions::kPlain);
// Takes unions in both forms. A field may be left out if it has a default or may be null; an
// unknown one is refused, and so are a value that fits several branches and a decimal that is
// spelled as a number. Throws kBadValue or kLimitExceeded.
Value DecodeJson(const Node& type, std::string_view json);

// Returns a value as another schema reads it. An exact branch is preferred to a promotion. A time
// is converted to the reader's unit, and is refused if it has no exact value there.
Value Resolve(const Value& value, const Node& reader);

// Whether a time may have another unit in the reader's schema than in the writer's.
enum class TimeUnits : uint8_t { kConverted, kSame };

// Throws kBadSchema unless every type of `writer` resolves. Returns the fields that are dropped.
std::vector<std::string> CheckResolvable(const Node& writer, const Node& reader,
                                         TimeUnits units = TimeUnits::kConverted);

}  // namespace colonnade::avro

#pragma GCC visibility pop
