#pragma once

#include <memory>
#include <string>

#include "Colonnade_types.h"
#include "server/request.h"
#include "server/scanner.h"

// The tables, snapshots, transactions and reads that the clients of ColonnadeService hold.
namespace colonnade::thrift {

int64_t BeginTransaction(const server::Request& request);
// Ends the handle, even if the commit fails.
void CommitTransaction(const server::Request& request, int64_t transaction);
// Returns the transaction, or for 0 the session's database.
std::shared_ptr<Database> DatabaseOf(const server::Request& request, int64_t transaction);

rpc::TableRef Refer(const server::Request& request, std::shared_ptr<Table> table,
                    const std::string& path, int64_t transaction);
std::shared_ptr<Table> TableOf(const server::Request& request, const rpc::TableRef& ref);

int64_t HoldSnapshot(const server::Request& request, int64_t transaction);
// For a read that ends with the call.
ReadOptions ReadOptionsOf(const server::Request& request, int64_t snapshot);

// As StartScanner(), and returns the cells that are at hand.
rpc::ScanPage FirstPage(const server::Request& request, std::string listed_as,
                        const ReadOptions& options, server::StartRead start);
// Without a token, it takes only the cells that need no waiting.
rpc::ScanPage NextPage(server::Scanner& scanner, const std::stop_token* stop);

}  // namespace colonnade::thrift
