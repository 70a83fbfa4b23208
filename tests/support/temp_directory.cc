#include "support/temp_directory.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

namespace colonnade::test {

TempDirectory::TempDirectory()
    : path_(std::filesystem::temp_directory_path() / "colonnade-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::system_category());
}

TempDirectory::~TempDirectory() { std::filesystem::remove_all(path_); }

void WriteFile(const std::string& path, std::string_view contents) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file << contents;
}

std::string ReadFile(const std::string& path) {
  std::ifstream file;
  file.exceptions(std::ios::failbit);
  file.open(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace colonnade::test
