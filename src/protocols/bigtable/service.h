#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <string>

#include "colonnade/error.h"
#include "protocols/bigtable/running_calls.h"
#include "server/host.h"

namespace colonnade::bigtable {

// Returns the methods of both of Bigtable's services, which run as requests of the host under the
// one identity. The host and `running` must outlive the result.
std::unique_ptr<grpc::Service> NewService(server::Host& host, std::string identity,
                                          RunningCalls& running);

grpc::Status GrpcStatusOf(const Error& error);

}  // namespace colonnade::bigtable
