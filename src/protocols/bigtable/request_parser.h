#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

namespace colonnade::bigtable {

// Parses a request. Throws kInvalidArgument if it is malformed, or has more fields than any request
// within the limits. That is found out before any is made, since two bytes on the wire can be a
// hundred in memory.
void ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

}  // namespace colonnade::bigtable
