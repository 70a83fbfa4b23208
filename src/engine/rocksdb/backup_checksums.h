#pragma once

#include <map>
#include <string>

// The checksums by which a backup's list of files, meta/ID, vouches for each of them. RocksDB
// neither tells them, nor checks one file at a time.
namespace colonnade::rocks {

// Returns the checksums in the list at `path`, by the files' paths within the directory of backups.
// It passes over the lines that it cannot read.
std::map<std::string, std::string> ListedChecksums(const std::string& path);

// Reads a file, and returns its checksum as a list would spell it. Throws kIoError.
std::string ChecksumOfFile(const std::string& path);

}  // namespace colonnade::rocks
