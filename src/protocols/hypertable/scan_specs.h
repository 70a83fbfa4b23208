#pragma once

#include <memory>
#include <string_view>

#include "Client_types.h"
#include "server/request.h"
#include "server/scanner.h"
#include "thrift/method.h"

namespace colonnade::thrift {

// Starts the scan of one of Hypertable's calls. As there, it throws only for a bad table or a
// specification of the wrong shape; other faults wait for the first fetch.
std::shared_ptr<server::Scanner> OpenScanner(const server::Request& request, int64_t ns,
                                             std::string_view table_name, const ht::ScanSpec& wire);

}  // namespace colonnade::thrift
