#pragma once

#include <string>
#include <string_view>

#include "colonnade/avro/container.h"

// The blocks of container files.
namespace colonnade::avro {

std::string_view NameOf(Codec codec);

std::string Compress(Codec codec, std::string_view block);
// Throws kBadFormat, or kLimitExceeded past kMaxBlockBytes.
std::string Decompress(Codec codec, std::string block);

void CheckBlockSize(size_t bytes);

}  // namespace colonnade::avro
