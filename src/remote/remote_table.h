#pragma once

#include <memory>

#include "Colonnade_types.h"
#include "colonnade/table.h"
#include "remote/connections.h"

namespace colonnade::thrift {

// Unless `transaction` is 0, the snapshot is that transaction's.
std::shared_ptr<const Snapshot> TakeRemoteSnapshot(const std::shared_ptr<Connections>& server,
                                                   int64_t transaction);

std::shared_ptr<Table> NewRemoteTable(std::shared_ptr<Connections> server, rpc::TableRef ref);

}  // namespace colonnade::thrift
