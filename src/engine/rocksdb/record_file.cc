#include "engine/rocksdb/record_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <bit>
#include <cassert>
#include <cstring>

#include "engine/rocksdb/crc32c.h"
#include "io/file.h"

namespace colonnade::rocks {
namespace {

using Kind = RecordFileEnd::Kind;

constexpr size_t kBlockBytes = 32 << 10;

struct Header {
  explicit Header(std::string_view bytes) : type(bytes[6]) {
    std::memcpy(&masked_checksum, bytes.data(), sizeof masked_checksum);
    std::memcpy(&length, bytes.data() + sizeof masked_checksum, sizeof length);
  }

  // A whole record, or the first, a middle or the last fragment of one. The other types belong to
  // options that Store turns off.
  bool has_known_type() const { return type >= 1 && type <= 4; }

  Crc32c StartChecksum() const {
    Crc32c checksum;
    checksum.process_byte(type);
    return checksum;
  }

  bool Matches(const Crc32c& checksum) const {
    constexpr uint32_t kMaskDelta = 0xa282ead8;
    return std::rotr(checksum.checksum(), 15) + kMaskDelta == masked_checksum;
  }

  uint32_t masked_checksum = 0;
  uint16_t length = 0;
  uint8_t type = 0;
};

// Tells a record whose length is damaged from one that was cut short: the first is whole within
// what the file has of it.
bool EndsWithin(const Header& header, std::string_view payload) {
  Crc32c checksum = header.StartChecksum();
  for (const char byte : payload) {
    if (header.Matches(checksum)) return true;
    checksum.process_byte(byte);
  }
  return header.Matches(checksum);
}

// The result counts from the start of the block. Only a file's last block may be short.
RecordFileEnd WalkBlock(std::string_view block) {
  size_t offset = 0;
  // What is too small for a header at the end of a block is padding.
  while (offset < block.size() && kBlockBytes - offset >= kRecordHeaderBytes) {
    if (block.size() - offset < kRecordHeaderBytes) return {Kind::kTorn, offset};
    const Header header(block.substr(offset));
    if (!header.has_known_type())
      return {Kind::kDamaged, offset, "a record has no valid type", kRecordHeaderBytes};
    const std::string_view payload = block.substr(offset + kRecordHeaderBytes, header.length);
    if (payload.size() < header.length) {
      if (offset + kRecordHeaderBytes + header.length > kBlockBytes ||
          EndsWithin(header, payload)) {
        return {Kind::kDamaged, offset, "a record has the wrong length", kRecordHeaderBytes};
      }
      return {Kind::kTorn, offset};
    }
    Crc32c checksum = header.StartChecksum();
    checksum.process_bytes(payload.data(), payload.size());
    const size_t size = kRecordHeaderBytes + payload.size();
    if (!header.Matches(checksum)) {
      // In a WAL's room, a length that has grown still lies within the file.
      if (EndsWithin(header, payload))
        return {Kind::kDamaged, offset, "a record has the wrong length", kRecordHeaderBytes};
      return {Kind::kDamaged, offset, "a record fails its checksum", size};
    }
    offset += size;
  }
  return {Kind::kWhole, block.size()};
}

}  // namespace

std::string RecordFileEnd::DescribeDamage(const std::string& path) const {
  assert(kind == Kind::kDamaged);
  return fmt::format("{} is damaged at byte {} ({})", path, valid_bytes, problem);
}

RecordFileEnd WalkRecords(const std::string& path) {
  const io::File file(path, O_RDONLY);
  for (uint64_t start = 0;; start += kBlockBytes) {
    const std::string block = file.Read(start, kBlockBytes);
    RecordFileEnd end = WalkBlock(block);
    end.valid_bytes += start;
    if (end.kind != Kind::kWhole || block.size() < kBlockBytes) return end;
  }
}

}  // namespace colonnade::rocks
