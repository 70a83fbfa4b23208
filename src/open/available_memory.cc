#include "open/available_memory.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace colonnade {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// A file that cannot be read has none.
Words LinesOf(const fs::path& file) {
  Words lines;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

bool ListsMemory(const std::string& controllers) {
  return std::ranges::count(Words(absl::StrSplit(controllers, ',')), "memory") != 0;
}

// A mount of a hierarchy of cgroups that may limit memory.
struct CgroupMount {
  bool is_v2 = false;
  std::string top = {};  // The cgroup that is mounted. In a container it is not the root.
  std::string directory = {};
};

// A line of mountinfo is "ID PARENT DEVICE TOP DIRECTORY OPTIONS [TAG ...] - TYPE SOURCE OPTIONS",
// with octal escapes in its paths.
std::optional<CgroupMount> ParseMount(const std::string& line) {
  const Words fields = absl::StrSplit(line, ' ');
  if (fields.size() < 10) return std::nullopt;
  const std::string& type = fields[fields.size() - 3];
  CgroupMount mount{.is_v2 = type == "cgroup2"};
  if (!mount.is_v2 && (type != "cgroup" || !ListsMemory(fields.back()))) return std::nullopt;
  if (!absl::CUnescape(fields[3], &mount.top) || !absl::CUnescape(fields[4], &mount.directory)) {
    return std::nullopt;
  }
  return mount;
}

// Returns the path from the top of the mount to this process's cgroup, or an empty one if that is
// not beneath it. A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", with no controllers in v2.
fs::path OwnCgroup(const fs::path& root, const CgroupMount& mount) {
  for (const std::string& line : LinesOf(root / "proc/self/cgroup")) {
    const Words fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || !(mount.is_v2 ? fields[1].empty() : ListsMemory(fields[1]))) continue;
    fs::path path = fs::path(fields[2]).lexically_relative(mount.top);
    if (std::ranges::count(path, "..") == 0) return path;
  }
  return {};
}

// Above memory.high a process is not killed, but slowed to a crawl. No limit is written "max".
size_t LimitOf(const fs::path& cgroup) {
  size_t least = SIZE_MAX;
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    for (const std::string& line : LinesOf(cgroup / file)) {
      if (size_t limit = 0; absl::SimpleAtoi(line, &limit)) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

size_t AvailableMemoryBytes(const fs::path& root) {
  auto bytes = static_cast<size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const std::string& line : LinesOf(root / "proc/self/mountinfo")) {
    const std::optional<CgroupMount> mount = ParseMount(line);
    if (!mount) continue;
    fs::path cgroup = root / fs::path(mount->directory).relative_path();
    bytes = std::min(bytes, LimitOf(cgroup));
    for (const fs::path& child : OwnCgroup(root, *mount)) {
      cgroup /= child;
      bytes = std::min(bytes, LimitOf(cgroup));
    }
  }
  return bytes;
}

}  // namespace colonnade
