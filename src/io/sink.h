#pragma once

#include <string_view>

namespace colonnade::io {

// Takes a stream of bytes, as a file, standard output or the body of a response does. The writers
// of formats know no more of their destination than this.
class Sink {
 public:
  virtual ~Sink() = default;

  // Appends the bytes, perhaps only to a buffer. Throws kIoError if they cannot be written.
  virtual void Write(std::string_view bytes) = 0;
};

}  // namespace colonnade::io
