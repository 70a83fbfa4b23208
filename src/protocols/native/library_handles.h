#pragma once

#include <memory>
#include <string>

#include "Colonnade_types.h"
#include "server/request.h"
#include "server/scanner.h"

// The tables, snapshots and reads that the clients of ColonnadeService hold.
namespace colonnade::thrift {

rpc::TableRef Refer(const server::Request& request, std::shared_ptr<Table> table,
                    const std::string& path);
std::shared_ptr<Table> TableOf(const server::Request& request, const rpc::TableRef& ref);

int64_t HoldSnapshot(const server::Request& request);
// For a read that ends with the call.
ReadOptions ReadOptionsOf(const server::Request& request, int64_t snapshot);

// As StartScanner(), and returns the cells that are at hand.
rpc::ScanPage FirstPage(const server::Request& request, std::string listed_as,
                        const ReadOptions& options, server::StartRead start);
// Without a token, it takes only the cells that need no waiting.
rpc::ScanPage NextPage(server::Scanner& scanner, const std::stop_token* stop);

}  // namespace colonnade::thrift
