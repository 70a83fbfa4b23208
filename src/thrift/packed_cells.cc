#include "thrift/packed_cells.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "colonnade/error.h"

namespace colonnade::thrift {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kAsBefore = 0xffffffff;

struct [[gnu::packed]] Header {
  CellKind kind;
  Timestamp timestamp;
  Timestamp revision;
  uint32_t row;
  uint32_t family;
  uint32_t qualifier;
  uint32_t value;
};

uint32_t Length(std::string_view bytes) { return static_cast<uint32_t>(bytes.size()); }

std::string_view Take(std::string_view& packed, size_t size) {
  if (size > packed.size()) throw Error(Code::kProtocolError, "the packed cells are cut short");
  const std::string_view taken = packed.substr(0, size);
  packed.remove_prefix(size);
  return taken;
}

}  // namespace

void CellPacker::Add(const CellView& cell) {
  const bool same_row = cell.row == row_;
  const bool same_family = cell.family == family_;
  const Header header = {cell.kind,
                         cell.timestamp,
                         cell.revision,
                         same_row ? kAsBefore : Length(cell.row),
                         same_family ? kAsBefore : Length(cell.family),
                         Length(cell.qualifier),
                         Length(cell.value)};
  packed_.append(reinterpret_cast<const char*>(&header), sizeof header);
  if (!same_row) packed_ += row_ = cell.row;
  if (!same_family) packed_ += family_ = cell.family;
  packed_ += cell.qualifier;
  packed_ += cell.value;
}

std::string PackCells(std::span<const CellView> cells) {
  CellPacker packer;
  for (const CellView& cell : cells) packer.Add(cell);
  return std::move(packer).Finish();
}

std::vector<CellView> UnpackCells(std::string_view packed) {
  std::vector<CellView> cells;
  for (CellView cell; !packed.empty(); cells.push_back(cell)) {
    Header header;
    std::memcpy(&header, Take(packed, sizeof header).data(), sizeof header);
    if (header.row != kAsBefore) cell.row = Take(packed, header.row);
    if (header.family != kAsBefore) cell.family = Take(packed, header.family);
    cell.qualifier = Take(packed, header.qualifier);
    cell.value = Take(packed, header.value);
    cell.timestamp = header.timestamp;
    cell.kind = header.kind;
    cell.revision = header.revision;
  }
  return cells;
}

}  // namespace colonnade::thrift
