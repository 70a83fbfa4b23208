#pragma once

#include "Colonnade_types.h"
#include "colonnade/schema.h"
#include "thrift/method.h"

namespace colonnade::thrift {

// Hypertable's struct holds maps, so it has no order of its own: families are taken in the order
// of their keys, and groups in that of their names, with the default group always among them.
ht::Schema ToHypertable(const Schema& schema);
Schema FromHypertable(const ht::Schema& wire);

// These two lose nothing.
rpc::OrderedSchema ToWire(const Schema& schema);
Schema FromWire(const rpc::OrderedSchema& wire);

}  // namespace colonnade::thrift
