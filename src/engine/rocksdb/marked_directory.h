#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <atomic>
#include "engine/engine.h"
#include "engine/rocksdb/directory_lock.h"

namespace colonnade::rocks {

// What a directory is for. A file in it says so, and gives the format's version.
struct DirectoryKind {
  std::string_view marker;
  std::string_view noun;
};
// The directory of a database.
inline constexpr DirectoryKind kDatabase = {"COLONNADE", "a Colonnade database"};
// A directory of backups.
inline constexpr DirectoryKind kBackups = {"COLONNADE-BACKUPS", "a directory of Colonnade backups"};

// The folder of a database's directory that RocksDB owns (docs/format.md).
inline constexpr std::string_view kStoreFolder = "store";
// The folder for files in the making, which is emptied at each start.
inline constexpr std::string_view kScratchFolder = "scratch";
// The folder for files that a start has taken out of the store.
inline constexpr std::string_view kSetAsideFolder = "set-aside";
// The file of the Inventory.
inline constexpr std::string_view kInventoryFile = "INVENTORY";
// The file that only a restored database has. It holds a name that no other restore has got.
inline constexpr std::string_view kRestoredFile = "RESTORED";
// The file of the DiskReserve.
inline constexpr std::string_view kReserveFile = "RESERVE";

// Holds a lock on a directory for as long as it lives.
//
// A new directory gets its marker only once it is whole, so a marked one that lacks a file has
// lost it. Until then the marker has another name, which tells the next attempt that what it finds
// is its own, and may be removed.
class MarkedDirectory {
 public:
  // What the directory is opened for.
  enum class Use : uint8_t {
    kRead,     // It must be marked. Readers share it.
    kWrite,    // It may also be missing or empty, and is then new.
    kRestore,  // It must be missing or empty, and is new.
  };

  // Locks the directory. Throws kInUse, kNotADatabase or kNewerFormat without changing anything.
  MarkedDirectory(const std::string& path, DirectoryKind kind, Use use);

  // Returns the directory's absolute path.
  const std::string& path() const { return path_; }
  // Returns the path of an entry of the directory.
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Whether the directory has yet to be marked.
  bool is_new() const { return is_new_; }
  // Whether others may be reading it, so that nothing in it may be changed.
  bool is_shared() const { return use_ == Use::kRead; }
  // Records, durably, that a new directory is whole. It does nothing to any other.
  void Mark();
  // Returns the version of the format that the directory has, or will have once it is marked.
  int format() const { return format_; }
  // Records, durably, that the directory has at least that version. Calls must not overlap.
  void RaiseFormat(int version);
  // Returns the name that Mark() has given to a restored directory, and nothing for any other.
  std::string ReadIncarnation() const;
  // Leaves a new directory empty. Failures are ignored.
  void Abandon() const;

  // Returns the path of a folder within it, having removed what that held. On a full disk the
  // folder may be missing.
  std::string NewEmptyFolder(std::string_view name) const;

 private:
  // Returns the path that the marker has until the directory is whole.
  std::string UnfinishedMarker(Use use) const;
  // Returns the marker's version. Throws unless that is one which this release reads.
  int ReadMarker() const;
  // Throws kNotADatabase if the directory holds anything of another owner.
  void CheckEmpty() const;
  // Writes the unfinished marker, which makes the directory new.
  void Begin();
  // Removes what an interrupted creation or restore has left.
  void RemoveUnfinishedStore() const;

  const DirectoryKind kind_;
  const Use use_;
  const std::string path_;
  const DirectoryLock lock_;
  bool is_new_ = false;
  std::atomic<int> format_ = kFirstFormatVersion;
};

}  // namespace colonnade::rocks
