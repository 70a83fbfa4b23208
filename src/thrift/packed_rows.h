#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "Colonnade_types.h"
#include "colonnade/rows.h"

// Types and typed rows on the wire.
namespace colonnade::thrift {

// Throws kProtocolError for a number that is no kind.
TypeKind TypeKindFromWire(int8_t number);
rpc::DataType ToWire(DataType type);
DataType FromWire(const rpc::DataType& wire);

// Replaces `packed` with the batch's values, row by row.
void PackRows(std::span<const ResultColumn> columns, const RowBatch& batch, std::string& packed);
// Returns a batch that owns its bytes. Throws kCorruption if they are malformed.
// REQUIRES: there is a column.
RowBatch UnpackRows(std::span<const ResultColumn> columns, std::string_view packed);

}  // namespace colonnade::thrift
