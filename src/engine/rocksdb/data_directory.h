#pragma once

#include <string>

namespace colonnade::rocks {

// The sole use of a database's directory, for as long as this object lives.
class DataDirectory {
 public:
  // Makes a missing or empty directory a database's. Throws kInUse, kNotADatabase or kNewerFormat
  // without changing anything.
  explicit DataDirectory(const std::string& path);

  std::string store_path() const { return path_ + "/store"; }
  // For files on their way into the store. It starts empty.
  std::string scratch_path() const { return path_ + "/scratch"; }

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

  void WriteMarker() const;
  void CheckMarker() const;

  std::string path_;
  File lock_;  // The directory itself.
};

}  // namespace colonnade::rocks
