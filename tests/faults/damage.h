#pragma once

#include <filesystem>
#include <fstream>
#include <map>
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

// Copies the directory of an open database as a kill would leave it. It starts again if a flush or
// a compaction has changed a file meanwhile.
inline void CopyAsIfKilled(const std::string& from, const std::string& to) {
  namespace fs = std::filesystem;
  const auto sizes = [&from] {
    std::map<fs::path, uintmax_t> found;
    std::error_code not_a_file;
    for (const auto& entry : fs::recursive_directory_iterator(from)) {
      found[entry] = fs::file_size(entry, not_a_file);
    }
    return found;
  };
  for (;; fs::remove_all(to)) {
    const auto before = sizes();
    std::error_code error;
    fs::copy(from, to, fs::copy_options::recursive, error);
    if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error);
    if (!error && sizes() == before) return;
  }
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
