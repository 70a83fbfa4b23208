#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/avro/value.h"

#pragma GCC visibility push(default)

// Avro's object container files. Both classes hold one block, and are not thread-safe.
namespace colonnade::avro {

// Compressed or not.
inline constexpr size_t kMaxBlockBytes = size_t{512} << 20;

enum class Codec : uint8_t { kNull, kDeflate, kSnappy, kZstandard, kBzip2, kXz };

// By Avro's name for it. Throws kBadFormat.
Codec CodecNamed(std::string_view name);

// Throws kBadFormat for a file that is damaged or cut short.
class ContainerReader {
 public:
  explicit ContainerReader(std::istream& in);

  const Schema& schema() const { return *schema_; }
  // Returns nullopt at the end.
  std::optional<Value> Next();

 private:
  int64_t ReadLong();
  std::string ReadBytes(int64_t size);

  std::istream& in_;
  std::optional<Schema> schema_;
  Codec codec_ = Codec::kNull;
  std::string sync_;
  std::string block_;
  std::string_view unread_;
  int64_t values_left_ = 0;
};

// The caller checks the stream's state.
class ContainerWriter {
 public:
  ContainerWriter(std::ostream& out, const Schema& schema, Codec codec = Codec::kDeflate);

  // REQUIRES: the value is of the schema.
  void Write(const Value& value);
  // Ends the block. It must follow the last value.
  void Flush();

 private:
  std::ostream& out_;
  const Schema schema_;
  const Codec codec_;
  const std::string sync_;
  std::string block_;
  int64_t values_ = 0;
};

}  // namespace colonnade::avro

#pragma GCC visibility pop
