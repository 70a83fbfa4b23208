// Stands in for libFuzzer: runs each file of a directory once.

#include <filesystem>

#include "fuzz/fuzzer.h"
#include "support/temp_directory.h"

int main(int /*argc*/, char** argv) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    const std::string input = colonnade::test::ReadFile(entry.path());
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
    ++files;
  }
  return files > 0 ? 0 : 1;
}
