#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "colonnade/avro/value.h"
#include "model/utf8.h"

// What the parts of the Avro module, and the object store, share.
namespace colonnade::avro {

[[noreturn]] void ThrowTooDeep();
// `depth` counts the containers around a container.
inline void CheckDepth(int depth) {
  if (depth >= kMaxDepth) ThrowTooDeep();
}

// Throws kBadValue. A string that was read from a cell may hold any bytes, so encoders check too.
void CheckUtf8(std::string_view text);

// Avro's long, and its bytes with their length. The readers throw kBadFormat.
void AppendLong(std::string& out, int64_t number);
void AppendSized(std::string& out, std::string_view bytes);
int64_t ConsumeLong(std::string_view& bytes);
std::string_view ConsumeSized(std::string_view& bytes);

// Returns the position of the value's branch in a union.
size_t BranchIndex(const Node& type, const Value& value);
// Returns the one of the reader's alternatives that a type which is no union resolves to, or null.
const Node* ResolveBranch(const Node& writer, const Node& reader);
// Returns the position of the writer's field that one of the reader's fields reads.
std::optional<size_t> ResolveField(const Node& writer, const Node& reader, const Field& field);

}  // namespace colonnade::avro
