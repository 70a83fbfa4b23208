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

class InputFile;

// The longest line that ReadLines() takes. It is enough for the largest cell with each of its bytes
// escaped.
inline constexpr size_t kMaxLineBytes = 2 * (kMaxValueBytes + 3 * kMaxKeyBytes);

// The byte order marks of UTF-16.
inline constexpr std::string_view kUtf16Marks[] = {"\xff\xfe", "\xfe\xff"};

// A line of text, and where it is in its input.
struct Line {
  std::string_view text = {};  // Without its LF or CRLF.
  int64_t number = 0;          // The first line is 1, and empty lines count.
};

// Reads the next bytes of some input into the buffer. Returns their count, which is 0 only at the
// end.
using ByteReader = std::function<size_t(std::span<char> buffer, std::stop_token stop)>;

// Returns a ByteReader of the file, which must outlive it.
ByteReader BytesOf(InputFile& file);

// Yields the lines that are not empty, reading ahead on the thread pool. They end at LF, or at CRLF
// if the first one does. A line may hold any other bytes, a lone CR among them, as the line of a
// cell must; TextReader is for text that has an encoding. A UTF-8 byte order mark is dropped, and a
// UTF-16 one is kBadLoadFile.
BatchIteratorPtr<Line> ReadLines(ByteReader read, const std::stop_token& stop);

}  // namespace colonnade::io
