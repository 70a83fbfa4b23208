#pragma once

#include <cstddef>
#include <filesystem>

namespace colonnade {

// Returns the machine's memory, or the lowest limit of this process's cgroup and its ancestors if
// that is less. Both versions of cgroups count. `root` is where /proc and the mounts are found.
size_t AvailableMemoryBytes(const std::filesystem::path& root = "/");

}  // namespace colonnade
