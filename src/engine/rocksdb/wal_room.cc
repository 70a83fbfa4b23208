#include "engine/rocksdb/wal_room.h"

#include <fcntl.h>

#include <optional>
#include <string_view>

#include "io/file.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

// A mark starts with zeros, so RocksDB's own reader takes it for padding.
constexpr std::string_view kMarkStart("\0\0\0\0\0\0\0\0WAL room", 16);

bool IsZeros(std::string_view bytes) { return bytes.find_first_not_of('\0') == bytes.npos; }

// The number comes twice, the second time mixed with the mark's place, as a check.
std::string MarkAt(uint64_t offset, uint64_t durable_bytes) {
  std::string sector(kMarkStart);
  AppendUint64(sector, durable_bytes);
  AppendUint64(sector, ~durable_bytes ^ offset);
  sector.resize(kSectorBytes);
  return sector;
}

// Returns the durable bytes that a sector states, if it is a mark.
std::optional<uint64_t> ReadMark(std::string_view sector, uint64_t offset) {
  if (sector.size() != kSectorBytes || !sector.starts_with(kMarkStart)) return std::nullopt;
  std::string_view fields = sector.substr(kMarkStart.size());
  const uint64_t durable_bytes = ConsumeUint64(fields);
  return sector == MarkAt(offset, durable_bytes) ? std::optional(durable_bytes) : std::nullopt;
}

// Whether a write that has not reached the disk, or the lack of one, explains the fault.
bool EndsInRoom(const io::File& file, const RecordFileEnd& fault) {
  const uint64_t first_sector = SectorAtOrAfter(fault.valid_bytes);
  const uint64_t size = file.Size();
  // The file's first room may itself be cut short, before its first mark.
  if (size < first_sector + kSectorBytes)
    return IsZeros(
        file.Read(fault.valid_bytes, first_sector - fault.valid_bytes + kRecordHeaderBytes));

  bool is_unwritten = first_sector != fault.valid_bytes &&
                      IsZeros(file.Read(fault.valid_bytes, first_sector - fault.valid_bytes));
  bool has_mark = false;
  for (uint64_t offset = first_sector; offset < size; offset += kSectorBytes) {
    const std::string sector = file.Read(offset, kSectorBytes);
    const std::optional<uint64_t> durable_bytes = ReadMark(sector, offset);
    if (durable_bytes > fault.valid_bytes) return false;
    has_mark |= durable_bytes.has_value();
    if (offset < fault.valid_bytes + fault.damaged_bytes)
      is_unwritten |= durable_bytes || IsZeros(sector);
  }
  return has_mark && is_unwritten;
}

}  // namespace

void AppendMark(std::string& bytes, uint64_t offset, uint64_t durable_bytes) {
  const uint64_t sector = SectorAtOrAfter(offset + bytes.size());
  bytes.resize(sector - offset);
  bytes += MarkAt(sector, durable_bytes);
}

RecordFileEnd WalkWal(const std::string& path) {
  const RecordFileEnd end = WalkRecords(path);
  if (end.kind != RecordFileEnd::Kind::kDamaged || !EndsInRoom(io::File(path, O_RDONLY), end))
    return end;
  return {RecordFileEnd::Kind::kInRoom, end.valid_bytes};
}

}  // namespace colonnade::rocks
