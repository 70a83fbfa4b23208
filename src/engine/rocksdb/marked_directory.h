#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace colonnade::rocks {

// What a directory is for. A file in it says so, and gives the format's version.
struct DirectoryKind {
  std::string_view marker;
  std::string_view noun;
};
inline constexpr DirectoryKind kDatabase = {"COLONNADE", "a Colonnade database"};
inline constexpr DirectoryKind kBackups = {"COLONNADE-BACKUPS", "a directory of Colonnade backups"};

// RocksDB's folder within a database.
inline constexpr std::string_view kStoreFolder = "store";

// Holds a lock on a directory for as long as it lives.
class MarkedDirectory {
 public:
  enum class Use : uint8_t {
    kRead,   // It must be marked. Readers share it.
    kWrite,  // If it is missing or empty, it is made and marked.
    kFill,   // It must be missing or empty, and stays unmarked until Mark().
  };

  // Throws kInUse, kNotADatabase or kNewerFormat without changing anything.
  MarkedDirectory(const std::string& path, DirectoryKind kind, Use use);

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  void Mark() const;
  // Returns the path of a folder within it, having removed what that held.
  std::string NewEmptyFolder(std::string_view name) const;

 private:
  class File {
   public:
    File(const std::string& path, int flags);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    int descriptor() const { return descriptor_; }

   private:
    int descriptor_;
  };

  std::string UnfinishedMarker() const { return *this / kind_.marker + ".new"; }
  void CheckEmpty(Use use) const;
  void CheckMarker() const;

  const DirectoryKind kind_;
  const std::string path_;
  const File lock_;  // The directory itself.
};

}  // namespace colonnade::rocks
