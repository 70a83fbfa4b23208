#pragma once

#include <memory>
#include <string>

#include "Colonnade_types.h"
#include "thrift/server/call.h"
#include "thrift/server/scanner.h"

// The tables, snapshots and reads that the clients of ColonnadeService hold.
namespace colonnade::thrift {

rpc::TableRef Refer(const Call& call, std::shared_ptr<Table> table, const std::string& path);
std::shared_ptr<Table> TableOf(const Call& call, const rpc::TableRef& ref);

int64_t HoldSnapshot(const Call& call);
// For a read that ends with the call.
ReadOptions ReadOptionsOf(const Call& call, int64_t snapshot);

// As StartScanner(), and returns the cells that are at hand.
rpc::ScanPage FirstPage(const Call& call, std::string listed_as, const ReadOptions& options,
                        StartRead start);
// Without a token, it takes only the cells that need no waiting.
rpc::ScanPage NextPage(Scanner& scanner, const std::stop_token* stop);

}  // namespace colonnade::thrift
