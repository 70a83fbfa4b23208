#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace colonnade::io {

// A list of strings that waits in a temporary file: all are written, and then all are read in the
// same order. The file has no name, so it goes with this object or with the process. Every failure
// is a kIoError. Not thread-safe.
class SpoolFile {
 public:
  // `description` names the file in errors, as "the temporary file for CSV" does.
  explicit SpoolFile(std::string description);

  // Adds a string. REQUIRES: Rewind() has not been called.
  void Write(std::string_view bytes);
  // Ends the writing, and goes to the first string.
  void Rewind();
  // Puts the next string in `bytes`, or returns false at the end.
  // REQUIRES: Rewind() has been called.
  bool Read(std::string& bytes);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  const std::string description_;
  const std::unique_ptr<std::FILE, Closer> file_;
  bool is_reading_ = false;
};

}  // namespace colonnade::io
