#pragma once

#include <functional>
#include <memory>

#include "Colonnade_types.h"
#include "colonnade/index.h"

namespace colonnade::thrift {

// Calls tbl_read_index, always on one table and snapshot.
using ReadIndex = std::function<rpc::IndexBatch(const rpc::IndexRead&)>;

// `index` has the name and the condition. If the server refuses them, that is thrown here.
IndexReaderPtr NewRemoteIndex(rpc::IndexRead index, std::shared_ptr<const Snapshot> snapshot,
                              ReadIndex read);

}  // namespace colonnade::thrift
