#include "engine/rocksdb/backup_checksums.h"

#include <fcntl.h>
#include <rocksdb/file_checksum.h>

#include <fstream>
#include <sstream>

#include "io/file.h"

namespace colonnade::rocks {

// A list has the line "NAME crc32 CHECKSUM" for each file.
std::map<std::string, std::string> ListedChecksums(const std::string& path) {
  std::map<std::string, std::string> checksums;
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    std::string file;
    std::string kind;
    std::string checksum;
    if (std::istringstream(line) >> file >> kind >> checksum && kind == "crc32") {
      checksums.emplace(file, checksum);
    }
  }
  return checksums;
}

// RocksDB's CRC-32C uses the processor's instruction where it can, unlike that of crc32c.h.
std::string ChecksumOfFile(const std::string& path) {
  constexpr size_t kChunkBytes = 256 << 10;
  const auto generator =
      rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  const io::File file(path, O_RDONLY);
  for (uint64_t offset = 0, size = file.Size(); offset < size; offset += kChunkBytes) {
    const std::string chunk = file.Read(offset, kChunkBytes);
    generator->Update(chunk.data(), chunk.size());
  }
  generator->Finalize();
  uint32_t checksum = 0;
  for (const char byte : generator->GetChecksum()) {  // The most significant comes first.
    checksum = checksum << 8 | static_cast<uint8_t>(byte);
  }
  return std::to_string(checksum);
}

}  // namespace colonnade::rocks
