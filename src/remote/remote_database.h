#pragma once

#include <memory>
#include <string_view>

#include "colonnade/database.h"

namespace colonnade::thrift {

// Returns the database of the server at "HOST:PORT", or throws kUnavailable. Calls from several
// threads run side by side, each on a connection from a pool.
std::shared_ptr<Database> OpenRemoteDatabase(std::string_view address, const TlsFiles& tls);

}  // namespace colonnade::thrift
