#include "io/input_stream.h"

namespace colonnade::io {
namespace {

constexpr size_t kBufferBytes = 64 << 10;

}  // namespace

InputStream::InputStream(InputFile& file)
    : std::istream(this), file_(file), buffer_(kBufferBytes, '\0') {
  exceptions(badbit);
}

std::streambuf::int_type InputStream::underflow() {
  using Traits = std::streambuf::traits_type;
  const size_t count = file_.Read(buffer_);
  buffered_ += static_cast<int64_t>(count);
  setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
  return count == 0 ? Traits::eof() : Traits::to_int_type(buffer_.front());
}

}  // namespace colonnade::io
