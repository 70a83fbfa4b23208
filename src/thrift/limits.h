#pragma once

#include <cstddef>

#include "colonnade/cell.h"

namespace colonnade::thrift {

// The largest request or reply: room for the largest cell, and more beside it.
inline constexpr size_t kMaxFrameBytes = kMaxValueBytes + (size_t{64} << 20);

// The most entries of one list or map in a message.
inline constexpr size_t kMaxListSize = 2'000'000;

}  // namespace colonnade::thrift
