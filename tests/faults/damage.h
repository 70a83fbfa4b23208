#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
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

// Flips a bit of a file, by default a third of the way in.
inline void Damage(const std::filesystem::path& file, std::optional<size_t> offset = {}) {
  const auto position = static_cast<std::streamoff>(offset.value_or(file_size(file) / 3));
  std::fstream bytes(file);
  bytes.exceptions(std::ios::failbit);
  const int sound = bytes.seekg(position).get();
  bytes.seekp(position).put(static_cast<char>(sound ^ 4));
}

}  // namespace colonnade::test
