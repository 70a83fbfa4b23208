#pragma once

#include <span>
#include <string_view>

namespace colonnade::console {

// A file of the folder page/.
struct PageFile {
  std::string_view name;
  std::string_view bytes;
};

// Returns all of them, as they were when the program was built.
std::span<const PageFile> PageFiles();

}  // namespace colonnade::console
