#pragma once

#include <memory>

#include "Colonnade_types.h"
#include "colonnade/table.h"
#include "remote/connections.h"

namespace colonnade::thrift {

std::shared_ptr<const Snapshot> TakeRemoteSnapshot(const std::shared_ptr<Connections>& server);

std::shared_ptr<Table> NewRemoteTable(std::shared_ptr<Connections> server, rpc::TableRef ref);

}  // namespace colonnade::thrift
