#include "thrift/packed_rows.h"

#include <fmt/core.h>

#include <cassert>

#include "colonnade/error.h"
#include "model/types.h"

namespace colonnade::thrift {

TypeKind TypeKindFromWire(int8_t number) {
  if (number >= 0 && number <= static_cast<int8_t>(TypeKind::kUntypedNumber))
    return static_cast<TypeKind>(number);
  throw Error(Code::kProtocolError, fmt::format("there is no type with the number {}", number));
}

rpc::DataType ToWire(DataType type) {
  rpc::DataType wire;
  wire.kind = static_cast<int8_t>(type.kind);
  wire.precision = static_cast<int8_t>(type.precision);
  wire.scale = static_cast<int8_t>(type.scale);
  return wire;
}

DataType FromWire(const rpc::DataType& wire) {
  return {TypeKindFromWire(wire.kind), static_cast<uint8_t>(wire.precision),
          static_cast<uint8_t>(wire.scale)};
}

void PackRows(std::span<const ResultColumn> columns, const RowBatch& batch, std::string& packed) {
  packed.clear();
  for (size_t row = 0; row < batch.size; ++row) {
    for (size_t at = 0; at < columns.size(); ++at)
      Serialize(columns[at].type.kind, batch.columns[at][row], packed);
  }
}

RowBatch UnpackRows(std::span<const ResultColumn> columns, std::string_view packed) {
  assert(!columns.empty());
  RowBatch batch{.columns = std::vector<std::vector<Datum>>(columns.size())};
  for (packed = batch.arena.Copy(packed); !packed.empty(); ++batch.size) {
    for (size_t at = 0; at < columns.size(); ++at)
      batch.columns[at].push_back(Deserialize(columns[at].type.kind, packed));
  }
  return batch;
}

}  // namespace colonnade::thrift
