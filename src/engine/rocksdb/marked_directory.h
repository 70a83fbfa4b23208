#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/rocksdb/directory_lock.h"

namespace colonnade::rocks {

// What a directory is for. A file in it says so, and gives the format's version.
struct DirectoryKind {
  std::string_view marker;
  std::string_view noun;
};
inline constexpr DirectoryKind kDatabase = {"COLONNADE", "a Colonnade database"};
inline constexpr DirectoryKind kBackups = {"COLONNADE-BACKUPS", "a directory of Colonnade backups"};

// What a database's directory holds beside its marker (docs/format.md).
inline constexpr std::string_view kStoreFolder = "store";
inline constexpr std::string_view kScratchFolder = "scratch";
inline constexpr std::string_view kSetAsideFolder = "set-aside";
inline constexpr std::string_view kInventoryFile = "INVENTORY";
inline constexpr std::string_view kReserveFile = "RESERVE";

// Holds a lock on a directory for as long as it lives.
//
// A new directory gets its marker only once it is whole, so a marked one that lacks a file has
// lost it. Until then the marker has another name, which tells the next attempt that what it finds
// is its own, and may be removed.
class MarkedDirectory {
 public:
  enum class Use : uint8_t {
    kRead,     // It must be marked. Readers share it.
    kWrite,    // It may also be missing or empty, and is then new.
    kRestore,  // It must be missing or empty, and is new.
  };

  // Throws kInUse, kNotADatabase or kNewerFormat without changing anything.
  MarkedDirectory(const std::string& path, DirectoryKind kind, Use use);

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  bool is_new() const { return is_new_; }
  // Says that it is whole. It does nothing unless the directory is new.
  void Mark();
  // Leaves a new directory empty. Failures are ignored.
  void Abandon() const;

  // Returns the path of a folder within it, having removed what that held. On a full disk the
  // folder may be missing.
  std::string NewEmptyFolder(std::string_view name) const;

 private:
  std::string UnfinishedMarker(Use use) const;
  void CheckMarker() const;
  void CheckEmpty() const;
  void Begin();
  void RemoveUnfinishedStore() const;

  const DirectoryKind kind_;
  const Use use_;
  const std::string path_;
  const DirectoryLock lock_;
  bool is_new_ = false;
};

}  // namespace colonnade::rocks
