#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <string_view>

#include "colonnade/batch_iterator.h"
#include "colonnade/cell.h"

namespace colonnade::io {

// Enough for the largest cell with each of its bytes escaped.
inline constexpr size_t kMaxLineBytes = 2 * (kMaxValueBytes + 3 * kMaxKeyBytes);

// The byte order marks of UTF-16.
inline constexpr std::string_view kUtf16Marks[] = {"\xff\xfe", "\xfe\xff"};

struct Line {
  std::string_view text = {};  // Without its end.
  int64_t number = 0;          // From 1.
};

// Fills the buffer and returns the count, or 0 at the end.
using ByteReader = std::function<size_t(std::span<char> buffer, std::stop_token stop)>;

// Yields the lines that are not empty, reading ahead on the pool. They end at LF, or at CRLF if
// the first one does. A UTF-8 byte order mark is dropped, and a UTF-16 one is kBadLoadFile.
BatchIteratorPtr<Line> ReadLines(ByteReader read, const std::stop_token& stop);

}  // namespace colonnade::io
