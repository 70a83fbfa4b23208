#pragma once

#include "Colonnade_types.h"
#include "colonnade/changes.h"

// The pages of a change stream, to and from the structs of Colonnade.thrift.
namespace colonnade::thrift {

rpc::ChangePage ToWire(const ChangePage& page);
// Throws kProtocolError if its cells are malformed.
ChangePage FromWire(const rpc::ChangePage& wire);

}  // namespace colonnade::thrift
