#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstdint>
#include <string_view>

namespace colonnade::bigtable {

// Parses a request. Throws kInvalidArgument if it is malformed, or has more fields than any request
// within the limits. That is found out before any is made, since two bytes on the wire can be a
// hundred in memory.
void ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
// Does the same for a part of a request that has been left encoded.
void ParsePart(std::string_view bytes, google::protobuf::Message& part);

// Returns how often an encoded message has a field, up to the end or to what is malformed.
int64_t CountField(std::string_view bytes, int number);

}  // namespace colonnade::bigtable
