#include "protocols/bigtable/request_parser.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

// Each of 100,000 mutations has fewer than twenty, with those of its entry.
constexpr size_t kMaxFields = 2'000'000;
constexpr size_t kMinBytesOfField = 2;

// Adds the fields of a message, and of those within it, to `fields`. Returns false if it is
// malformed.
bool CountFields(CodedInputStream& in, const Descriptor& type, size_t& fields) {
  while (const uint32_t tag = in.ReadTag()) {
    if (++fields > kMaxFields) Refuse(fmt::format("a request has at most {} fields", kMaxFields));
    if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) return false;
    const auto* const field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    if (field == nullptr || field->message_type() == nullptr ||
        Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (!Wire::SkipField(&in, tag)) return false;
      continue;
    }
    const CodedInputStream::Limit outer = in.ReadLengthAndPushLimit();
    if (!in.IncrementRecursionDepth() || !CountFields(in, *field->message_type(), fields) ||
        !in.DecrementRecursionDepthAndPopLimit(outer))
      return false;
  }
  return true;
}

bool MayBeParsed(grpc::ByteBuffer& bytes, const Descriptor& type) {
  if (bytes.Length() <= kMaxFields * kMinBytesOfField) return true;
  grpc::ProtoBufferReader reader(&bytes);
  CodedInputStream in(&reader);
  size_t fields = 0;
  return CountFields(in, type, fields);
}

CodedInputStream StreamOf(std::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

[[noreturn]] void RefuseMalformed(const google::protobuf::Message& message) {
  Refuse(fmt::format("the {} is malformed", message.GetDescriptor()->name()));
}

}  // namespace

void ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  const Descriptor& type = *request.GetDescriptor();
  if (bytes.Valid() && MayBeParsed(bytes, type)) {
    grpc::ProtoBufferReader reader(&bytes);
    if (reader.status().ok() && request.ParseFromZeroCopyStream(&reader)) return;
  }
  RefuseMalformed(request);
}

void ParsePart(std::string_view bytes, google::protobuf::Message& part) {
  if (bytes.size() > kMaxFields * kMinBytesOfField) {
    CodedInputStream in = StreamOf(bytes);
    if (size_t fields = 0; !CountFields(in, *part.GetDescriptor(), fields)) RefuseMalformed(part);
  }
  if (!part.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) RefuseMalformed(part);
}

int64_t CountField(std::string_view bytes, int number) {
  CodedInputStream in = StreamOf(bytes);
  int64_t count = 0;
  for (uint32_t tag = in.ReadTag(); tag != 0 && Wire::SkipField(&in, tag); tag = in.ReadTag())
    count += Wire::GetTagFieldNumber(tag) == number ? 1 : 0;
  return count;
}

}  // namespace colonnade::bigtable
