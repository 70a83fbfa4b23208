#pragma once

#include <filesystem>
#include <string>

#include "support/temp_directory.h"

namespace colonnade::test {

// Returns the largest file beneath a directory whose name has the text.
inline std::filesystem::path LargestFile(const std::string& directory, std::string_view text) {
  std::filesystem::path largest;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    if (entry.path().filename().string().find(text) == std::string::npos) continue;
    if (largest.empty() || entry.file_size() > file_size(largest)) largest = entry;
  }
  return largest;
}

// Flips a bit a third of the way into a file.
inline void Damage(const std::filesystem::path& file) {
  std::string bytes = ReadFile(file);
  bytes.at(bytes.size() / 3) ^= 4;
  WriteFile(file, bytes);
}

}  // namespace colonnade::test
