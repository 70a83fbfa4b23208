#pragma once

#include <vector>

#include "Colonnade_types.h"
#include "colonnade/index.h"
#include "colonnade/query.h"

// Row queries and declared indexes, as structs.h has the rest.
namespace colonnade::thrift {

rpc::Literal ToWire(const Literal& literal);
Literal FromWire(const rpc::Literal& wire);

// Both throw kLimitExceeded past kMaxConditionDepth.
rpc::Condition ConditionToWire(const Condition& condition);
Condition ConditionFromWire(const rpc::Condition& wire);

rpc::SortKey ToWire(const SortKey& key);
SortKey FromWire(const rpc::SortKey& wire);

// These two leave the table of a join to the caller.
rpc::RowQuery ToWire(const RowQuery& query);
RowQuery FromWire(const rpc::RowQuery& wire);

rpc::ReadCounters ToWire(const ReadCounters& counters);
ReadCounters FromWire(const rpc::ReadCounters& wire);

rpc::QuerySummary ToWire(const QuerySummary& summary);
QuerySummary FromWire(const rpc::QuerySummary& wire);

rpc::IndexDefinition ToWire(const IndexDefinition& index);
IndexDefinition FromWire(const rpc::IndexDefinition& wire);

rpc::IndexReport ToWire(const IndexReport& report);
IndexReport FromWire(const rpc::IndexReport& wire);

rpc::IndexEntry ToWire(const IndexEntry& entry);
IndexEntry FromWire(const rpc::IndexEntry& wire);

}  // namespace colonnade::thrift
