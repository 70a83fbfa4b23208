#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "colonnade/avro/codec.h"

// What Avro's logical types add to the types that they annotate.
namespace colonnade::avro {

// Whether the specification defines the node's logical type for such a node, with that precision
// and scale. One that it does not define must be ignored.
bool HasValidLogicalType(const Node& node);

// Throws `code` if a value of `writer` would mean something else as one of `reader`.
// REQUIRES: neither is a union, and their underlying types resolve.
void CheckSameMeaning(const Node& writer, const Node& reader, TimeUnits units, Code code);

// Returns the writer's number in the reader's unit of time, or unchanged unless both have one.
// Throws kBadValue if digits would be lost.
int64_t ConvertTimeUnit(int64_t number, const Node& writer, const Node& reader);

// Whether the type's bytes are a number in binary.
bool IsDecimal(const Node& type);

// Whether the bytes spell a number, such as "12.50". Given for a decimal, they are far more likely
// to be meant as that number than as its binary form.
bool SpellsNumber(std::string_view bytes);

}  // namespace colonnade::avro
