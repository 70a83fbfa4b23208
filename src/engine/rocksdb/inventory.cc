#include "engine/rocksdb/inventory.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include "engine/rocksdb/crc32c.h"
#include "engine/rocksdb/wal_room.h"
#include "exec/log.h"
#include "io/file.h"

namespace colonnade::rocks {
namespace {

// The file has a name and a number on each line (docs/format.md).
constexpr std::string_view kNoRangeTombstones = "no-range-tombstones";
constexpr std::string_view kLostCommits = "lost-commits";
constexpr std::string_view kChecksum = "crc32c";

std::string ChecksumLine(std::string_view lines) {
  Crc32c checksum;
  checksum.process_bytes(lines.data(), lines.size());
  return fmt::format("{} {}\n", kChecksum, checksum.checksum());
}

std::string Encode(const Inventory::Contents& contents) {
  std::string text =
      fmt::format("{} {:d}\n{} {:d}\n", kNoRangeTombstones, contents.is_free_of_range_tombstones,
                  kLostCommits, contents.has_lost_commits);
  for (const auto& [name, bytes] : contents.durable_bytes) {
    text += fmt::format("{} {}\n", name, bytes);
  }
  text += ChecksumLine(text);
  // With padding the file keeps its size, so an update changes nothing that needs a journal.
  text.resize(text.size() / kSectorBytes * kSectorBytes + kSectorBytes, '\n');
  return text;
}

// What follows the checksum is padding, or the rest of a longer inventory.
std::optional<Inventory::Contents> Decode(std::string_view text) {
  const std::string_view lines = text.substr(0, text.find(kChecksum));
  if (!text.substr(lines.size()).starts_with(ChecksumLine(lines))) return std::nullopt;
  Inventory::Contents contents;
  std::istringstream fields{std::string(lines)};
  std::string name;
  for (uint64_t number = 0; fields >> name >> number;) {
    if (name == kNoRangeTombstones) {
      contents.is_free_of_range_tombstones = number != 0;
    } else if (name == kLostCommits) {
      contents.has_lost_commits = number != 0;
    } else {
      contents.durable_bytes[name] = number;
    }
  }
  return contents;
}

}  // namespace

Inventory::Inventory(std::string path, bool is_shared)
    : path_(std::move(path)), is_shared_(is_shared) {
  if (std::error_code missing; !std::filesystem::exists(path_, missing)) return;
  const io::File file(path_, O_RDONLY);
  const std::string text = file.Read(0, file.Size());
  if (std::optional<Contents> stored = Decode(text)) {
    contents_ = *std::move(stored);
  } else if (!text.empty()) {
    LogWarning(fmt::format("{} is damaged, and is made anew. It holds no data", path_));
  }
}

Inventory::Contents Inventory::contents() const {
  const std::lock_guard lock(mutex_);
  return contents_;
}

void Inventory::Update(absl::FunctionRef<void(Contents&)> change) {
  const std::lock_guard lock(mutex_);
  Contents changed = contents_;
  change(changed);
  if (is_shared_) contents_ = changed;
  if (changed == contents_ && !is_in_doubt_) return;
  is_in_doubt_ = true;
  const io::File file(path_, O_WRONLY | O_CREAT);
  const bool is_new = file.Size() == 0;
  file.Write(0, Encode(changed));
  file.Sync();
  if (is_new) io::SyncDirectory(std::filesystem::path(path_).parent_path());
  contents_ = std::move(changed);
  is_in_doubt_ = false;
}

}  // namespace colonnade::rocks
