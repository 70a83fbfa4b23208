#pragma once

#include <memory>
#include <string_view>

#include "Client_types.h"
#include "thrift/server/call.h"
#include "thrift/server/scanner.h"
#include "thrift/wire/method.h"

namespace colonnade::thrift {

// Starts the scan of one of Hypertable's calls. As there, it throws only for a bad table or a
// specification of the wrong shape; other faults wait for the first fetch.
std::shared_ptr<Scanner> OpenScanner(const Call& call, int64_t ns, std::string_view table_name,
                                     const ht::ScanSpec& wire);

}  // namespace colonnade::thrift
